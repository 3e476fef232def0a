import { useLayoutEffect } from "react";
import { useStored } from "../ui/useStored";

export type Theme = "system" | "light" | "dark";

/** public/theme.js reads the same value before the first paint. */
export function useTheme() {
  const stored = useStored<Theme>("theme", "system");
  const [theme] = stored;
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  return stored;
}
