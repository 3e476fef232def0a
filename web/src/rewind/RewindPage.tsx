import { FileQuestion, MessageSquare } from "lucide-react";
import { useMemo, useState } from "react";
import { Link } from "wouter";
import { type Logged, nameOf, type Task } from "../api/types";
import { useTaskLog } from "../api/useTaskLog";
import { useViewer } from "../api/useViewer";
import { PageHeader } from "../shell/PageHeader";
import { plural } from "../text/format";
import { buttonClass } from "../ui/Button";
import { Empty, Loading } from "../ui/States";
import { TabBar } from "../ui/TabBar";
import { useNarrow } from "../ui/useNarrow";
import { CopyLink } from "./CopyLink";
import { EventList } from "./EventList";
import { MomentView } from "./MomentView";
import styles from "./RewindPage.module.css";
import { Scrubber } from "./Scrubber";
import { type Moment, timelineOf } from "./timeline";
import { useMoment } from "./useMoment";

const TABS = [{ name: "This moment" }, { name: "All events" }] as const;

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
  const timeline = useMemo(() => timelineOf(events, viewer), [events, viewer]);
  const { version, missing, go } = useMoment(task.id, asked, events.length);
  const isNarrow = useNarrow();
  const [tab, setTab] = useState<(typeof TABS)[number]["name"]>("This moment");
  const pick = (picked: number) => {
    go(picked);
    setTab("This moment");
  };
  return (
    <>
      <PageHeader title={`Rewind: ${nameOf(task)}`}>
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
      <Scrubber timeline={timeline} version={version} onChange={go} />
      {isNarrow && <TabBar label="Rewind" tabs={TABS} chosen={tab} onChoose={setTab} />}
      <div className={styles.body}>
        {(!isNarrow || tab === "All events") && (
          <EventList timeline={timeline} version={version} onChange={go} onPick={pick} />
        )}
        {(!isNarrow || tab === "This moment") && (
          <MomentView id={task.id} moment={timeline[version - 1] as Moment} />
        )}
      </div>
    </>
  );
}
