import { PanelRight } from "lucide-react";
import type { Task } from "../api/types";
import { Button, IconButton } from "../ui/Button";
import { useNarrow } from "../ui/useNarrow";
import { useAgentMode } from "./useAgentMode";

export function AgentModeToggle({ task }: { task: Task }) {
  const [isOn, choose] = useAgentMode(task);
  const toggle = { icon: PanelRight, "aria-pressed": isOn, onClick: () => choose(!isOn) };
  return useNarrow() ? (
    <IconButton label="Agent Mode" {...toggle} />
  ) : (
    <Button look="quiet" {...toggle}>
      Agent Mode
    </Button>
  );
}
