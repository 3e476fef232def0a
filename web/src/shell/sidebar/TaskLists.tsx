import { useQuery } from "@tanstack/react-query";
import { memo, useContext } from "react";
import { Link, useLocation } from "wouter";
import { api, body } from "../../api/http";
import { hasEnded, nameOf, type Task, waitsForPerson } from "../../api/types";
import { type Computer, useComputers } from "../../api/useComputers";
import { ENDED, lastChangedFirst, newer, useLiveTasks } from "../../api/useLiveTasks";
import { bytes, dollars, percent } from "../../text/format";
import { StatusIcon } from "../../ui/StatusBadge";
import { progressOf } from "../progress";
import { Movable } from "./Movable";
import { byPosition, type Item, Moving, placed } from "./moving";
import styles from "./Sidebar.module.css";

const MOST_OPEN = 12;
const MOST_RECENT = { alone: 8, amongOthers: 4 };

/** The live feed begins with the latest few of all workspaces together, so a quiet one asks for its own. */
function useTasksOf(workspace: string, isAlone: boolean): Task[] {
  const live = useLiveTasks();
  const query = { workspace, status: ENDED, limit: MOST_RECENT.amongOthers };
  const { data: ended } = useQuery({
    queryKey: ["ended", workspace],
    queryFn: () => body(api.GET("/api/v1/tasks", { params: { query } })),
    enabled: !isAlone,
  });
  const tasks = new Map(live.tasks);
  for (const task of ended?.items ?? []) {
    if (!live.deleted.has(task.id)) tasks.set(task.id, newer(task, tasks.get(task.id)));
  }
  const { underWay } = useContext(Moving);
  return placed("task", [...tasks.values()], underWay).filter((task) => task.workspace === workspace);
}

/** `isAlone` is for the only workspace, which has the room for titles and for more tasks. */
export function TaskLists({ workspace, isAlone }: { workspace: string; isAlone: boolean }) {
  const tasks = useTasksOf(workspace, isAlone);
  const isListed = useLiveTasks((live) => live.isListed);
  const open = tasks.filter((task) => !hasEnded(task));
  const recent = tasks
    .filter(hasEnded)
    .sort(lastChangedFirst)
    .slice(0, MOST_RECENT[isAlone ? "alone" : "amongOthers"])
    .sort(byPosition);
  const { data: computers } = useComputers({ enabled: open.some((task) => task.computer) });
  const history = `/history?status=active${isAlone ? "" : `&workspace=${workspace}`}`;
  const shared = { computers, isTitled: isAlone };
  return (
    <>
      <List title="Needs you" tasks={open.filter(waitsForPerson)} rest="/inbox" {...shared} />
      <List title="Active" tasks={open.filter((task) => !waitsForPerson(task))} rest={history} {...shared} />
      <List title="Recent" tasks={recent} rest="/history" isTitled={isAlone} />
      {isListed && !tasks.length && (
        <p className={styles.none} data-spaced={isAlone}>
          {isAlone ? "Your tasks will show here." : "No tasks yet"}
        </p>
      )}
    </>
  );
}

type ListProps = { title: string; isTitled: boolean; tasks: Task[]; computers?: Computer[]; rest: string };

function List({ title, isTitled, tasks, computers, rest }: ListProps) {
  const [path] = useLocation();
  if (!tasks.length) return null;
  const itemOf = (task: Task): Item => {
    const { id, workspace, position } = task;
    return { kind: "task", id, name: nameOf(task), workspace, position, list: title };
  };
  const among = tasks.map(itemOf);
  return (
    <>
      {isTitled && <h3>{title}</h3>}
      <ul aria-label={title}>
        {tasks.slice(0, MOST_OPEN).map((task) => (
          <Movable key={task.id} item={itemOf(task)} among={among}>
            <Row
              task={task}
              computer={computers?.find(({ id }) => id === task.computer)}
              isHere={path.startsWith(`/tasks/${task.id}`)}
            />
          </Movable>
        ))}
      </ul>
      {tasks.length > MOST_OPEN && (
        <Link href={rest} className={`${styles.row} ${styles.rest}`}>
          {tasks.length - MOST_OPEN} more
        </Link>
      )}
    </>
  );
}

const Row = memo(({ task, computer, isHere }: { task: Task; computer?: Computer; isHere: boolean }) => {
  const isOpen = !hasEnded(task);
  return (
    <Link
      href={`/tasks/${task.id}`}
      className={styles.row}
      draggable={false}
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
  );
});
