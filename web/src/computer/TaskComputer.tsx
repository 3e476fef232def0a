import { AppWindow, Monitor } from "lucide-react";
import { useEffect, useMemo } from "react";
import { hasEnded, type Logged, type Task } from "../api/types";
import { TabBar } from "../ui/TabBar";
import { useNarrow } from "../ui/useNarrow";
import type { View } from "./AgentLayout";
import { leaseOf } from "./lease";
import styles from "./panels.module.css";
import { Preview } from "./preview/Preview";
import { usePorts } from "./preview/usePorts";
import { Split } from "./Split";
import { TaskDesktop } from "./TaskDesktop";
import { TerminalPanel } from "./terminal/TerminalPanel";
import { useStoredForTask } from "./useStoredForTask";

const TABS = [
  { name: "Desktop", icon: Monitor },
  { name: "Preview", icon: AppWindow },
] as const;

type Props = { task: Task; events: readonly Logged[]; view: View; onView: (view: View) => void };

export default function TaskComputer({ task, events, view, onView }: Props) {
  const isNarrow = useNarrow();
  const lease = useMemo(() => leaseOf(events), [events]);
  const showsDesktop = isNarrow ? view === "Desktop" : view !== "Preview";
  const buildsApp = task.intent === "app_create";
  const ports = usePorts(task.id, lease.openedAt, view === "Preview" || buildsApp);

  const [cameForward, setCameForward] = useStoredForTask("preview-shown", task.id);
  useEffect(() => {
    if (cameForward || isNarrow || !buildsApp || !ports.data?.length || task.control === "person") return;
    setCameForward(true);
    onView("Preview");
  });

  return (
    <Split
      name="screen"
      label="Height of the desktop"
      orientation="vertical"
      firstPercent={59}
      only={isNarrow ? (view === "Terminal" ? "second" : "first") : undefined}
      first={
        <>
          {!isNarrow && (
            <TabBar<View>
              label="Screen"
              tabs={TABS}
              chosen={showsDesktop ? "Desktop" : "Preview"}
              onChoose={onView}
            />
          )}
          {showsDesktop && <TaskDesktop task={task} events={events} lease={lease} />}
          <section aria-label="Preview" className={styles.column} hidden={view !== "Preview"}>
            <Preview task={task} ports={ports} isShown={view === "Preview"} />
          </section>
        </>
      }
      second={
        (!isNarrow || view === "Terminal") && (
          <TerminalPanel
            of={`tasks/${task.id}`}
            events={events}
            liveSince={lease.openedAt}
            hasEnded={hasEnded(task)}
          />
        )
      }
    />
  );
}
