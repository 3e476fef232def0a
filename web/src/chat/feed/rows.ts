import type { Call, EventOf, Schemas, TaskEvent } from "../../api/types";

type Result = Schemas["Result"];
type Files = readonly Schemas["File"][];

export type Tone = "quiet" | "good" | "bad";

export type Content =
  | { kind: "person"; text: string; files: Files; who: string; caption?: string }
  | { kind: "child"; id: string; bot: string; title: string; ending: EventOf<"child_ended"> | null }
  | { kind: "thought" | "words"; text: string }
  | { kind: "step"; number: number; goal: string }
  | { kind: "action"; call: Call; result: Result | null; told?: string }
  | { kind: "enclosure"; image: Schemas["Blob"] | null; file: Schemas["File"] | null }
  | { kind: "note"; about: TaskEvent["type"]; tone: Tone; text: string; detail?: Detail }
  | {
      kind: "ending";
      status: "COMPLETED" | "FAILED" | "CANCELLED";
      report: string;
      result: unknown;
      outputs: Outputs;
    };

export type Detail = { markdown: string } | { lines: string[] } | { result: Result };
export type Outputs = { files: Files; leftOut: readonly string[] };
export type Row = Content & { key: string; version: number; at: string };
export type RowOf<Kind> = Row & { kind: Kind };

/** An unchanging list in pages, so that a change copies one page and not every row. */
export type Rows = { length: number; pages: readonly (readonly Row[])[] };

const PAGE = 128;

export const NO_ROWS: Rows = { length: 0, pages: [] };

export const rowAt = (rows: Rows, index: number) =>
  index < rows.length ? rows.pages[Math.floor(index / PAGE)]?.[index % PAGE] : undefined;

export function withRow(rows: Rows, index: number, row: Row): Rows {
  const number = Math.floor(index / PAGE);
  const pages = rows.pages.slice();
  const page = pages[number]?.slice() ?? [];
  page[index % PAGE] = row;
  pages[number] = page;
  return { length: Math.max(rows.length, index + 1), pages };
}

/** Costs as much as there are rows after it. */
export function withoutRow(rows: Rows, index: number): Rows {
  let kept = { ...rows, length: index };
  for (let later = index + 1; later < rows.length; later++)
    kept = withRow(kept, kept.length, rowAt(rows, later) as Row);
  return kept;
}
