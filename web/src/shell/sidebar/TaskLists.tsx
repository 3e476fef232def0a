import { memo, useId } from "react";
import { Link, useLocation } from "wouter";
import { hasEnded, nameOf, type Task, waitsForPerson } from "../../api/types";
import { type Computer, useComputers } from "../../api/useComputers";
import { lastChangedFirst, useLiveTasks, waitingOf } from "../../api/useLiveTasks";
import { bytes, dollars, percent } from "../../text/format";
import { StatusIcon } from "../../ui/StatusBadge";
import { progressOf } from "../progress";
import styles from "./Sidebar.module.css";

const MOST_OPEN = 12;
const MOST_RECENT = 8;

// By age, not by last change, so that rows do not swap places as they work.
const workingFirst = (a: Task, b: Task) =>
  Number(a.status === "PENDING") - Number(b.status === "PENDING") ||
  Date.parse(b.created_at) - Date.parse(a.created_at);

export function TaskLists() {
  const live = useLiveTasks();
  const tasks = [...live.tasks.values()];
  const open = tasks.filter((task) => !hasEnded(task));
  const active = open.filter((task) => !waitsForPerson(task)).sort(workingFirst);
  const recent = tasks.filter(hasEnded).sort(lastChangedFirst).slice(0, MOST_RECENT);
  const { data: computers } = useComputers({ enabled: open.some((task) => task.computer) });
  return (
    <div className={styles.lists}>
      <List title="Needs you" tasks={waitingOf(live)} computers={computers} rest="/inbox" />
      <List title="Active" tasks={active} computers={computers} rest="/history?status=active" />
      <List title="Recent" tasks={recent} rest="/history" />
      {live.isListed && !tasks.length && <p className={styles.none}>Your tasks will show here.</p>}
    </div>
  );
}

type ListProps = { title: string; tasks: Task[]; computers?: Computer[]; rest: string };

function List({ title, tasks, computers, rest }: ListProps) {
  const heading = useId();
  const [path] = useLocation();
  if (!tasks.length) return null;
  return (
    <div>
      <h2 id={heading}>{title}</h2>
      <ul aria-labelledby={heading}>
        {tasks.slice(0, MOST_OPEN).map((task) => (
          <Row
            key={task.id}
            task={task}
            computer={computers?.find(({ id }) => id === task.computer)}
            isHere={path.startsWith(`/tasks/${task.id}`)}
          />
        ))}
      </ul>
      {tasks.length > MOST_OPEN && (
        <Link href={rest} className={`${styles.row} ${styles.rest}`}>
          {tasks.length - MOST_OPEN} more
        </Link>
      )}
    </div>
  );
}

const Row = memo(({ task, computer, isHere }: { task: Task; computer?: Computer; isHere: boolean }) => {
  const isOpen = !hasEnded(task);
  return (
    <li>
      <Link
        href={`/tasks/${task.id}`}
        className={styles.row}
        data-ended={!isOpen}
        aria-current={isHere ? "page" : undefined}
        title={nameOf(task)}
      >
        <StatusIcon status={task.status} />
        <span className={styles.name}>{nameOf(task)}</span>
        {isOpen && task.usage.usd > 0 && <span className={styles.cost}>{dollars(task.usage.usd)}</span>}
        {isOpen && <span className={styles.detail}>{progressOf(task)}</span>}
        {computer?.load && (
          <span className={styles.detail}>
            {computer.cpu !== null && `${percent(computer.cpu)} CPU · `}
            {bytes(computer.load.memory_bytes)} memory
          </span>
        )}
      </Link>
    </li>
  );
});
