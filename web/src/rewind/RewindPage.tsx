import { FileQuestion, MessageSquare } from "lucide-react";
import { useMemo } from "react";
import { Link } from "wouter";
import { type Logged, nameOf, type Task } from "../api/types";
import { useTaskLog } from "../api/useTaskLog";
import { useViewer } from "../api/useViewer";
import { PageHeader } from "../shell/PageHeader";
import { plural } from "../text/format";
import { buttonClass } from "../ui/Button";
import { Empty, Loading } from "../ui/States";
import { useNarrow } from "../ui/useNarrow";
import { Actions } from "./Actions";
import { CopyLink } from "./CopyLink";
import styles from "./RewindPage.module.css";
import { gatewaySource } from "./source";
import { Timeline } from "./Timeline";
import { useMoment } from "./useMoment";

export function RewindPage({ id, version }: { id: string; version: string }) {
  const { task, events, gone } = useTaskLog(id);
  if (task) return <Rewind task={task} events={events} asked={version} />;
  return (
    <>
      <PageHeader title="Rewind" />
      {gone ? (
        <Empty icon={FileQuestion} title="There is no such task">
          <p>It was deleted, or the link is wrong.</p>
          <Link href="/history">See the history</Link>
        </Empty>
      ) : (
        <Loading what="the timeline" />
      )}
    </>
  );
}

function Rewind({ task, events, asked }: { task: Task; events: readonly Logged[]; asked: string }) {
  const viewer = useViewer();
  const source = useMemo(() => gatewaySource(task.id), [task.id]);
  const { version, missing, go } = useMoment(task.id, asked, events.length);
  const isNarrow = useNarrow();
  return (
    <>
      <PageHeader title={`Rewind: ${nameOf(task)}`}>
        <Actions task={task} version={version} />
        <CopyLink path={`/ui/tasks/${task.id}/at/${version}`} />
        <Link
          className={buttonClass(isNarrow ? "quiet" : "plain")}
          href={`/tasks/${task.id}`}
          aria-label="Back to the task"
        >
          <MessageSquare aria-hidden />
          {!isNarrow && "Back to the task"}
        </Link>
      </PageHeader>
      {missing !== null && (
        <p role="alert" className={styles.missing}>
          This task has no event “{missing.slice(0, 20)}”. It has {plural(events.length, "event")}, and this
          is number {version}.
        </p>
      )}
      <Timeline source={source} events={events} viewer={viewer} version={version} go={go} />
    </>
  );
}
