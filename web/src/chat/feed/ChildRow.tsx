import { Bot, FileText } from "lucide-react";
import { Link } from "wouter";
import { useLiveTasks } from "../../api/useLiveTasks";
import { oneLine } from "../../text/calls";
import { dollars } from "../../text/format";
import { Markdown } from "../../text/Markdown";
import { StatusBadge } from "../../ui/StatusBadge";
import { Line } from "./Line";
import styles from "./Row.module.css";
import type { RowOf } from "./rows";

const gistOf = (report: string) =>
  oneLine(report.trimStart().split("\n", 1)[0], 140).replace(/^#+ |\*\*|`/g, "");

/** A task that this one handed to another bot. */
export function ChildRow({ row: { key, id, bot, title, ending } }: { row: RowOf<"child"> }) {
  const live = useLiveTasks(({ tasks }) => tasks.get(id));
  const status = ending?.status ?? live?.status;
  const usd = ending?.usd ?? live?.usage.usd;
  return (
    <article className={styles.child} aria-label={`Handed over to ${bot}`}>
      <header>
        <Bot aria-hidden />
        <div>
          <Link href={`/tasks/${id}`}>{title}</Link>
          <p className={styles.caption}>
            Handed over to {bot}
            {usd ? ` · ${dollars(usd)}` : ""}
          </p>
        </div>
        {status && <StatusBadge status={status} />}
      </header>
      {ending?.report && (
        <Line id={key} icon={FileText} label={`Report: ${gistOf(ending.report)}`}>
          <Markdown text={ending.report} />
          {ending.files.length > 0 && <p className={styles.caption}>Files: {ending.files.join(", ")}</p>}
        </Line>
      )}
    </article>
  );
}
