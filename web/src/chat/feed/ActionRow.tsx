import {
  Bot,
  Clock,
  Eye,
  FileText,
  Folder,
  Globe,
  Hand,
  Keyboard,
  type LucideIcon,
  MousePointer2,
  Plug,
  Search,
  SquareTerminal,
} from "lucide-react";
import type { Call, Schemas } from "../../api/types";
import { asksPerson } from "../../text/calls";
import { tellCall } from "../../text/telling";
import { CallInput } from "../CallInput";
import { useShared } from "./FeedContext";
import { Line } from "./Line";
import { Output } from "./Output";
import styles from "./Row.module.css";
import type { RowOf } from "./rows";
import { shotOf } from "./shots";
import { Thumbnail } from "./Thumbnail";

/** Why an action has no result yet. */
export type Unfinished = "Running" | "Not run yet";

const ICONS: [RegExp, LucideIcon][] = [
  [/__/, Plug],
  [/^hand_over_task$/, Bot],
  [/_workspace$/, Folder],
  [/^search_computers$/, Search],
  [/^(bash|run_)/, SquareTerminal],
  [/^browser_/, Globe],
  [/^(type|key|hold_key)$|_keys$|(type|paste)_text$/, Keyboard],
  [/screenshot$|^zoom$/, Eye],
  [/edit_tool$|read_file$/, FileText],
  [/^(ask_user|request_approval)/, Hand],
  [/^wait$/, Clock],
];

const iconOf = (call: Call) => ICONS.find(([names]) => names.test(call.name))?.[1] ?? MousePointer2;

function outcomeOf({ outcome, exit_code }: Schemas["Result"]): string {
  if (exit_code) return `Exit ${exit_code}`;
  return { ok: "", failed: "Failed", not_run: "Not run", unknown: "Outcome unknown" }[outcome];
}

export function ActionRow({ row, unfinished }: { row: RowOf<"action">; unfinished?: Unfinished }) {
  const { taskId, enlarge } = useShared();
  const { call, result } = row;
  const told = row.told || tellCall(call, result);
  const shot = shotOf(taskId, row);
  const state = result ? outcomeOf(result) : unfinished;
  const outcome = asksPerson(call) && result?.outcome !== "failed" ? "" : state; // The answer has its own row.
  const isBad = result && outcome && result.outcome !== "not_run";
  const tone = isBad ? "bad" : outcome === "Running" ? "busy" : "plain";
  const aside = (
    <>
      {outcome && (
        <span className={styles.outcome} data-tone={tone}>
          {outcome}
        </span>
      )}
      {shot && <Thumbnail url={shot.url} onClick={() => enlarge(shot)} />}
    </>
  );
  return (
    <Line
      id={row.key}
      icon={iconOf(call)}
      tone={tone}
      label={call.name === "bash" ? <code>{told}</code> : told}
      aside={aside}
    >
      <CallInput call={call} />
      {result && <Output result={result} />}
    </Line>
  );
}
