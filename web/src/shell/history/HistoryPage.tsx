import { ChevronLeft, ChevronRight, History, SearchX } from "lucide-react";
import { useEffect, useRef } from "react";
import { Link } from "wouter";
import { useMay } from "../../api/team";
import { Button, buttonClass } from "../../ui/Button";
import { Choice } from "../../ui/Choice";
import { Empty, Loading, Problem } from "../../ui/States";
import { PageBody } from "../PageBody";
import { PageHeader } from "../PageHeader";
import styles from "./HistoryPage.module.css";
import { Narrowing } from "./Narrowing";
import { SearchBox } from "./SearchBox";
import { TaskRows } from "./TaskRows";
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
          <Choice
            label="Status"
            options={CHOICES}
            value={place.status}
            onChange={(status) => filter({ status })}
          />
          <Narrowing place={place} onChange={filter} />
        </div>
        {!tasks && <Problem error={found.error} onRetry={found.refetch} />}
        {found.isPending && <Loading what="the history" />}
        {tasks?.length === 0 &&
          (Object.values(place).some(Boolean) ? <NoMatch onClear={clear} /> : <NoTasks />)}
        {tasks && tasks.length > 0 && <TaskRows tasks={tasks} isStale={found.isPlaceholderData} />}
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

function NoMatch({ onClear }: { onClear: () => void }) {
  return (
    <Empty icon={SearchX} title="No task matches">
      <p>The search looks in titles and descriptions.</p>
      <Button onClick={onClear}>Show all tasks</Button>
    </Empty>
  );
}

function NoTasks() {
  const may = useMay();
  return (
    <Empty icon={History} title="No tasks yet">
      <p>Every task is kept here, with all that it did.</p>
      {may("operator") && (
        <Link href="/" className={buttonClass()}>
          Start a task
        </Link>
      )}
    </Empty>
  );
}
