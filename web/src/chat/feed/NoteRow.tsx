import {
  Check,
  CircleAlert,
  Clock,
  Eye,
  FolderInput,
  Forward,
  GraduationCap,
  Hand,
  Info,
  ListChecks,
  type LucideIcon,
  MousePointer2,
  Pause,
  Play,
  ScrollText,
  X,
} from "lucide-react";
import type { TaskEvent } from "../../api/types";
import { breakable } from "../../text/breakable";
import { Markdown } from "../../text/Markdown";
import { Line } from "./Line";
import { Output } from "./Output";
import styles from "./Row.module.css";
import type { Detail, RowOf } from "./rows";

const ICONS: Partial<Record<TaskEvent["type"], LucideIcon>> = {
  task_moved: FolderInput,
  carry_over_made: Forward,
  lessons_drawn: GraduationCap,
  plan_made: ListChecks,
  summary_made: ScrollText,
  summary_imported: ScrollText,
  help_needed: Hand,
  approval_requested: Eye,
  review_requested: Eye,
  looks_requested: Eye,
  approval_given: Check,
  result_approved: Check,
  approval_refused: X,
  result_rejected: X,
  task_paused: Pause,
  task_resumed: Play,
  task_taken_over: MousePointer2,
  person_acted: MousePointer2,
  model_call_failed: CircleAlert,
  model_call_deferred: Clock,
};

function Details({ detail }: { detail: Detail }) {
  if ("markdown" in detail) return <Markdown text={detail.markdown} />;
  if ("result" in detail) return <Output result={detail.result} />;
  return <p className={styles.asWritten}>{breakable(detail.lines.join("\n"))}</p>;
}

export function NoteRow({ row: { key, about, tone, text, detail } }: { row: RowOf<"note"> }) {
  const icon = { good: Check, bad: CircleAlert, quiet: ICONS[about] ?? Info }[tone];
  return (
    <Line id={key} icon={icon} tone={tone} label={breakable(text)}>
      {detail && <Details detail={detail} />}
    </Line>
  );
}
