import type { Call, Schemas } from "../api/types";

const LINE_CHARS = 200;
const CLICKS = new Map([
  ["left_click", "Click"],
  ["right_click", "Right-click"],
  ["middle_click", "Middle-click"],
  ["double_click", "Double-click"],
  ["triple_click", "Triple-click"],
]);

/** One short line, with nothing in it that could reorder the words around it. */
export function oneLine(value: unknown, most = LINE_CHARS): string {
  const text = typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  const line = text
    .slice(0, most * 4)
    .replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, " ")
    .trim();
  return line.length > most || text.length > most * 4 ? `${line.slice(0, most)}…` : line;
}

/** A model's input may be anything at all. */
export function pointOf(value: unknown): [number, number] | null {
  const [x, y] = Array.isArray(value) ? value : [];
  return typeof x === "number" && typeof y === "number" ? [x, y] : null;
}

const place = (word: string, value: unknown) => {
  const point = pointOf(value);
  return point ? ` ${word} ${point.join(", ")}` : "";
};

function tellEdit({ command, path }: Call["input"]): string {
  return `${command === "view" ? "Read" : command === "create" ? "Write" : "Edit"} ${oneLine(path)}`;
}

/** With its result, a click can name what it hit. */
export function tellCall({ name, input }: Call, result?: Schemas["Result"] | null): string {
  const click = CLICKS.get(name);
  if (click) {
    const target = oneLine(result?.control?.name, 80);
    const held = input.text ? ` with ${oneLine(input.text, 40)}` : "";
    return `${click}${target ? ` “${target}”` : place("at", input.coordinate)}${held}`;
  }
  switch (name) {
    case "routine":
      return oneLine(input.does);
    case "screenshot":
      return "Look at the screen";
    case "zoom":
      return "Look closer";
    case "cursor_position":
      return "Find the pointer";
    case "wait":
      return `Wait ${oneLine(input.duration)} s`;
    case "left_click_drag":
      return `Drag${place("from", input.start_coordinate)}${place("to", input.coordinate)}`;
    case "left_mouse_down":
      return "Hold the mouse button";
    case "left_mouse_up":
      return "Let go of the mouse button";
    case "mouse_move":
      return `Move the pointer${place("to", input.coordinate)}`;
    case "scroll":
      return `Scroll ${oneLine(input.scroll_direction)}`;
    case "type":
      return `Type “${oneLine(input.text)}”`;
    case "key": {
      const repeats = typeof input.repeat === "number" && input.repeat > 1;
      return `Press ${oneLine(input.text)}${repeats ? ` ${input.repeat} times` : ""}`;
    }
    case "hold_key":
      return `Hold ${oneLine(input.text)} for ${oneLine(input.duration)} s`;
    case "bash":
      return input.restart ? "Restart the shell" : `$ ${oneLine(input.command)}`;
    case "run_python":
      return `Run Python: ${oneLine(input.code)}`;
    case "run_node":
      return `Run JavaScript: ${oneLine(input.code)}`;
    case "str_replace_based_edit_tool":
      return tellEdit(input);
    case "browser_open":
      return `Open ${oneLine(input.url)}`;
    case "browser_text":
      return "Read the page";
    case "browser_controls":
      return "List the page’s controls";
    case "ask_user_to_take_over":
      return `Asked for help${input.computer ? ` on ${oneLine(input.computer, 80)}` : ""}: ${oneLine(input.reason)}`;
    case "request_approval":
      return `Asked for approval: ${oneLine(input.reason)}`;
    case "hand_over_task":
      return `Hand over to ${oneLine(input.bot, 80)}: ${oneLine(input.title || input.description)}`;
    case "create_workspace":
      return `Create the workspace “${oneLine(input.name)}”`;
    case "update_workspace":
      return `Change the workspace “${oneLine(input.workspace)}”`;
    case "search_computers":
      return `Search its computers: ${oneLine(input.command)}`;
    default: {
      const [, server, tool = name] = /^(.+?)__(.+)$/.exec(name) ?? [];
      return `Use ${oneLine(tool, 80)}${server ? ` of ${oneLine(server, 80)}` : ""}`;
    }
  }
}

export const asksPerson = ({ name }: Call) => name === "ask_user_to_take_over" || name === "request_approval";
