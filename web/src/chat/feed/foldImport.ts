import type { EventOf, Logged, Schemas } from "../../api/types";
import { type Content, rowAt } from "./rows";
import { add, amend, type Feed } from "./state";

type Piece = Schemas["Piece"];
type Passage = Schemas["Passage"];

const NO_RESULT = {
  outcome: "unknown",
  text: "No result was recorded.",
  blocked: [] as string[],
} as Schemas["Result"];
/** How far back a result looks for its call. */
const NEAR_ROWS = 200;

function rowFor(piece: Piece, who: string | null): Content {
  const { kind, text, call, image, file } = piece;
  if (call) return { kind: "action", call, result: NO_RESULT, told: text };
  if (image || file) return { kind: "enclosure", image, file };
  if (kind === "thinking") return { kind: "thought", text };
  if (kind === "text") return who ? { kind: "person", text, files: [], who } : { kind: "words", text };
  const note = { kind: "note", about: "message_imported" } as const;
  if (kind === "missing") return { ...note, tone: "bad", text };
  return { ...note, tone: "quiet", text: "Thought something that the provider keeps sealed" };
}

const isShown = ({ kind, text }: Piece) => (kind !== "text" && kind !== "thinking") || text.trim() !== "";

const addAll = (feed: Feed, logged: Logged, pieces: Piece[], who: string | null) =>
  pieces.filter(isShown).reduce((next, piece) => add(next, logged, rowFor(piece, who)), feed);

function rowAwaiting({ rows }: Feed, callId: string): number | undefined {
  for (let index = rows.length - 1; index >= Math.max(rows.length - NEAR_ROWS, 0); index--) {
    const row = rowAt(rows, index);
    if (row?.kind === "action" && row.call.id === callId && row.result === NO_RESULT) return index;
  }
}

function answered(feed: Feed, logged: Logged, { pieces, call_id, failed }: Passage): Feed {
  const shot = pieces.find((piece) => piece.image);
  const texts = pieces.filter((piece) => piece.kind === "text").map((piece) => piece.text);
  const outcome = failed ? "failed" : "ok";
  const result = { ...NO_RESULT, outcome, text: texts.join("\n"), image: shot?.image ?? null } as const;
  const row = rowAwaiting(feed, call_id);
  const call = { id: call_id, name: "", input: {}, toolset: null };
  const next =
    row === undefined
      ? add(feed, logged, { kind: "action", call, result, told: "The result of a call that is not here" })
      : amend(feed, row, { result, version: logged.version, at: logged.at });
  const rest = pieces.filter((piece) => piece !== shot && piece.kind !== "text");
  return addAll(next, logged, rest, null);
}

/** Its picture is of the screen before the first of the person's actions. */
function tookOver(feed: Feed, logged: Logged, { pieces }: Passage): Feed {
  const first = pieces.find((piece) => piece.call);
  const shot = first && pieces.find((piece) => piece.image);
  let next = feed;
  for (const piece of pieces.filter((each) => each !== shot)) {
    const before = (piece === first && shot?.image) || null;
    const result = { ...NO_RESULT, outcome: "ok", text: "", before } as const;
    const told = `${feed.who}, in control: ${piece.text || piece.call?.name}`;
    next = piece.call
      ? add(next, logged, { kind: "action", call: piece.call, result, told })
      : addAll(next, logged, [piece], feed.who);
  }
  return next;
}

export function importedMessage(feed: Feed, logged: Logged, message: EventOf<"message_imported">): Feed {
  return message.passages.reduce((next, passage) => {
    if (passage.kind === "result") return answered(next, logged, passage);
    if (passage.kind === "take_over") return tookOver(next, logged, passage);
    return addAll(next, logged, passage.pieces, message.role === "user" ? feed.who : null);
  }, feed);
}
