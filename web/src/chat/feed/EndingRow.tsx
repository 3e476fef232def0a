import type { Task } from "../../api/types";
import { moment } from "../../text/format";
import { STATUSES, StatusIcon } from "../../ui/StatusBadge";
import { Files } from "../files/Files";
import { Report } from "../Report";
import styles from "./Row.module.css";
import type { RowOf } from "./rows";

export function EndingRow({ task, row, isLatest }: { task: Task; row: RowOf<"ending">; isLatest: boolean }) {
  const files = row.outputs.files.map(({ name, blob }) =>
    isLatest ? { name, size: blob.size } : { name, ...blob },
  );
  return (
    <article className={styles.ending} aria-label={isLatest ? "Report" : "Earlier report"}>
      <header>
        <span aria-hidden>
          <StatusIcon status={row.status} />
        </span>
        <h2>{STATUSES[row.status].label}</h2>
        <time dateTime={row.at}>{moment(row.at)}</time>
      </header>
      <Report task={task} report={row.report} result={row.result} />
      <Files taskId={task.id} files={files} />
      {row.outputs.leftOut.length > 0 && <p className={styles.caption}>{row.outputs.leftOut.join(" ")}</p>}
    </article>
  );
}
