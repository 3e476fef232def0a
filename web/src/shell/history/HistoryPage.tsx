import { ChevronLeft, ChevronRight, History, SearchX } from "lucide-react";
import { memo, useEffect, useRef } from "react";
import { Link } from "wouter";
import { nameOf, type Task } from "../../api/types";
import { dollars } from "../../text/format";
import { Ago } from "../../ui/Ago";
import { Button, buttonClass } from "../../ui/Button";
import { Choice } from "../../ui/Choice";
import { Empty, Loading, Problem } from "../../ui/States";
import { StatusBadge } from "../../ui/StatusBadge";
import { PageBody } from "../PageBody";
import { PageHeader } from "../PageHeader";
import { progressOf } from "../progress";
import styles from "./HistoryPage.module.css";
import { SearchBox } from "./SearchBox";
import { FILTERS, useHistory } from "./useHistory";

const CHOICES = FILTERS.map(([name, label]) => [name, label] as const);

export function HistoryPage() {
  const { place, found, tasks, search, filter, clear, older, newer, knowsWayBack } = useHistory();
  const top = useRef<HTMLDivElement>(null);
  useEffect(() => void top.current?.scrollIntoView({ block: "end" }), [place.cursor]);
  return (
    <>
      <PageHeader title="History" />
      <PageBody wide>
        <div ref={top} className={styles.tools}>
          <SearchBox value={place.q} onSearch={search} />
          <Choice label="Status" options={CHOICES} value={place.status} onChange={filter} />
        </div>
        {!tasks && <Problem error={found.error} onRetry={found.refetch} />}
        {found.isPending && <Loading what="the history" />}
        {tasks?.length === 0 &&
          (Object.values(place).some(Boolean) ? <NoMatch onClear={clear} /> : <NoTasks />)}
        {Boolean(tasks?.length) && (
          <ul aria-label="Tasks" aria-busy={found.isPlaceholderData} className={styles.tasks}>
            {tasks?.map((task) => (
              <Row key={task.id} task={task} />
            ))}
          </ul>
        )}
        {(older || newer) && (
          <nav aria-label="Pages" className={styles.pages}>
            <Button icon={ChevronLeft} disabled={!newer} onClick={newer}>
              {knowsWayBack ? "Newer" : "Newest"}
            </Button>
            <Button disabled={!older && !found.isPlaceholderData} onClick={older}>
              Older <ChevronRight aria-hidden />
            </Button>
          </nav>
        )}
      </PageBody>
    </>
  );
}

const Row = memo(({ task }: { task: Task }) => (
  <li>
    <Link href={`/tasks/${task.id}`} className={styles.row}>
      <span className={styles.words}>
        <span>{nameOf(task)}</span> <span>{progressOf(task)}</span>
      </span>
      <span className={styles.status}>
        <StatusBadge status={task.status} />
      </span>
      <span className={styles.figure}>{dollars(task.usage.usd)}</span>
      <Ago at={task.created_at} className={styles.figure} />
    </Link>
  </li>
));

function NoMatch({ onClear }: { onClear: () => void }) {
  return (
    <Empty icon={SearchX} title="No task matches">
      <p>The search looks in titles and descriptions.</p>
      <Button onClick={onClear}>Show all tasks</Button>
    </Empty>
  );
}

function NoTasks() {
  return (
    <Empty icon={History} title="No tasks yet">
      <p>Every task is kept here, with all that it did.</p>
      <Link href="/" className={buttonClass()}>
        Start a task
      </Link>
    </Empty>
  );
}
