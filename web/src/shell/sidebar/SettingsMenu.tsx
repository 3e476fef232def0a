import { useMutation } from "@tanstack/react-query";
import { Cpu, Keyboard, LogOut, type LucideIcon, Moon, Settings, Sun, SunMoon } from "lucide-react";
import { useLocation } from "wouter";
import { EVERY, useMay } from "../../api/team";
import { Dialog } from "../../ui/Dialog";
import { Menu } from "../../ui/Menu";
import { Problem } from "../../ui/States";
import { useNarrow } from "../../ui/useNarrow";
import { signOut } from "../session/useSession";
import { type Theme, useTheme } from "../useTheme";

const THEMES: [Theme, string, LucideIcon][] = [
  ["system", "System theme", SunMoon],
  ["light", "Light", Sun],
  ["dark", "Dark", Moon],
];

export function SettingsMenu({ onShowKeys }: { onShowKeys: () => void }) {
  const [, go] = useLocation();
  const [theme, setTheme] = useTheme();
  const isNarrow = useNarrow();
  const setsModels = useMay()("admin", EVERY);
  const leaving = useMutation({ mutationFn: signOut });
  return (
    <>
      <Menu
        label="Settings"
        icon={Settings}
        items={[
          ...THEMES.map(([each, label, icon]) => ({
            label,
            icon,
            checked: each === theme,
            onSelect: () => setTheme(each),
          })),
          setsModels && { label: "Models", icon: Cpu, divided: true, onSelect: () => go("/setup") },
          !isNarrow && {
            label: "Keyboard shortcuts",
            icon: Keyboard,
            divided: !setsModels,
            onSelect: onShowKeys,
          },
          { label: "Sign out", icon: LogOut, divided: true, onSelect: () => leaving.mutate() },
        ]}
      />
      {leaving.error && (
        <Dialog title="You are still signed in" onClose={leaving.reset}>
          <Problem error={leaving.error} onRetry={() => leaving.mutate()} />
        </Dialog>
      )}
    </>
  );
}
