import type { Logged } from "../../api/types";
import { tellEvent } from "../../text/telling";
import type { Verdicts } from "../Plan";
import { type Content, NO_ROWS, type Outputs, type Row, type Rows, rowAt, withRow } from "./rows";

export type Feed = {
  version: number;
  /** The actor who is told as "you", and the name of whoever acted last. */
  viewer: string;
  who: string;
  workspace: string;
  /** The rows of calls that handed a task over, each of which becomes that task's row. */
  handingRows: readonly number[];
  childRows: Readonly<Record<string, number>>;
  rows: Rows;
  phase: "planning" | "working" | "checking" | "finishing";
  isOpeningDesktop: boolean;
  isRepairing: boolean;
  approvesPlans: boolean;
  goals: readonly string[];
  finishedSteps: number;
  verdicts: Verdicts;
  outputs: Outputs;
  /** The reply whose calls are still to finish, and the row of its first. */
  acting: { reply: number; row: number; calls: number } | null;
  /** The executor's last claim, which may become the report, and its row while it has one. */
  closing: { text: string; row: number | null };
  /** Until a follow-up, files that are stored late still belong to this row. */
  endingRow: number | null;
};

export const EMPTY_FEED: Feed = {
  version: 0,
  viewer: "",
  who: "You",
  workspace: "",
  handingRows: [],
  childRows: {},
  rows: NO_ROWS,
  phase: "planning",
  isOpeningDesktop: false,
  isRepairing: false,
  approvesPlans: false,
  goals: [],
  finishedSteps: 0,
  verdicts: {},
  outputs: { files: [], leftOut: [] },
  acting: null,
  closing: { text: "", row: null },
  endingRow: null,
};

export function add(feed: Feed, { version, at }: Logged, content: Content): Feed {
  const { rows } = feed;
  return {
    ...feed,
    rows: withRow(rows, rows.length, { ...content, version, at, key: `${version}.${rows.length}` }),
  };
}

export function amend(feed: Feed, index: number, change: Partial<Row>): Feed {
  return { ...feed, rows: withRow(feed.rows, index, { ...rowAt(feed.rows, index), ...change } as Row) };
}

export function note(feed: Feed, logged: Logged, more: Partial<Content & { kind: "note" }> = {}): Feed {
  const { event } = logged;
  return add(feed, logged, {
    kind: "note",
    about: event.type,
    tone: "quiet",
    text: tellEvent(event, feed.who),
    ...more,
  });
}
