import type { ITheme } from "@xterm/xterm";

const TOKENS = {
  black: "text-faint",
  red: "bad",
  green: "good",
  yellow: "waiting",
  blue: "accent",
  magenta: "accent",
  cyan: "accent",
  white: "text",
};

/** xterm needs colours spelled out, so the page's tokens are read through an element. */
function themeIn(element: HTMLElement): ITheme {
  const colour = (token: string) => {
    element.style.color = `var(--${token})`;
    return getComputedStyle(element).color;
  };
  const palette = Object.entries(TOKENS).flatMap(([name, token]) => [
    [name, colour(token)],
    [`bright${name.charAt(0).toUpperCase()}${name.slice(1)}`, colour(token)],
  ]);
  return {
    ...Object.fromEntries(palette),
    background: colour("page"),
    selectionBackground: colour("line-strong"),
    scrollbarSliderBackground: colour("line-strong"),
    extendedAnsi: [colour("hover")],
    foreground: colour("text-soft"),
  };
}

/** Tells the theme now and whenever it changes, until the returned function is called. */
export function watchTheme(element: HTMLElement, tell: (theme: ITheme) => void) {
  const update = () => tell(themeIn(element));
  const system = matchMedia("(prefers-color-scheme: dark)");
  const chosen = new MutationObserver(update);
  system.addEventListener("change", update);
  chosen.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  update();
  return () => {
    system.removeEventListener("change", update);
    chosen.disconnect();
  };
}
