import { memo } from "react";
import { Link } from "wouter";
import { DEFAULT } from "../../api/team";
import { nameOf, type Task } from "../../api/types";
import { dollars } from "../../text/format";
import { Ago } from "../../ui/Ago";
import { StatusBadge } from "../../ui/StatusBadge";
import { progressOf } from "../progress";
import styles from "./HistoryPage.module.css";

export function TaskRows({ tasks, isStale }: { tasks: Task[]; isStale?: boolean }) {
  return (
    <ul aria-label="Tasks" aria-busy={isStale} className={styles.tasks}>
      {tasks.map((task) => (
        <Row key={task.id} task={task} />
      ))}
    </ul>
  );
}

const Row = memo(({ task }: { task: Task }) => (
  <li>
    <Link href={`/tasks/${task.id}`} className={styles.row}>
      <span className={styles.words}>
        <span>{nameOf(task)}</span>{" "}
        <span>{[task.bot !== DEFAULT && task.bot_name, progressOf(task)].filter(Boolean).join(" · ")}</span>
      </span>
      <span className={styles.status}>
        <StatusBadge status={task.status} />
      </span>
      <span className={styles.figure}>{dollars(task.usage.usd)}</span>
      <Ago at={task.created_at} className={styles.figure} />
    </Link>
  </li>
));
