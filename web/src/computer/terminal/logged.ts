import type { Call, Logged, Schemas } from "../../api/types";
import type { Piece } from "./typesetter";

const STDERR_HEADING = /(?:^|\n)\[stderr\]\n/;
const LANGUAGES: Record<string, string> = { run_python: "python", run_node: "node" };

function commandOf({ name, input }: Call): string | null {
  if (name === "bash" && typeof input.command === "string") return input.command;
  if (Object.hasOwn(LANGUAGES, name)) return `${LANGUAGES[name]} <<'CODE'\n${input.code}\nCODE`;
  return null;
}

function ran(command: string | null, result: Schemas["Result"]): Piece[] {
  if (!command || result.outcome === "not_run") return [];
  const [printed = "", exit] = result.text.split(new RegExp(`(?:^|\n)(Exit code ${result.exit_code}\\.)$`));
  const [stdout = "", ...stderr] = printed.split(STDERR_HEADING);
  const pieces: Piece[] = [
    { stream: "command", text: command },
    { stream: "stdout", text: stdout === "(no output)" ? "" : stdout },
    { stream: "stderr", text: stderr.join("\n") },
    { stream: "skipped", text: exit ?? "" },
  ];
  return pieces.filter(({ text }) => text).map((piece) => ({ ...piece, text: `${piece.text}\n` }));
}

/** The commands that a task ran and what they printed, as its log has them. */
export function loggedPieces(events: readonly Logged[]): Piece[] {
  const first = events[0]?.event;
  const check = first?.type === "task_created" ? first.verify : null;
  return events.flatMap(({ event }) => {
    if (event.type === "action_finished") return ran(commandOf(event.call), event.result);
    return event.type === "verify_ran" ? ran(check, event.result) : [];
  });
}
