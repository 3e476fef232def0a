import { lazy, type ReactNode, Suspense, useEffect, useState } from "react";
import type { Logged, Task } from "../api/types";
import { Loading } from "../ui/States";
import { TabBar } from "../ui/TabBar";
import { useNarrow } from "../ui/useNarrow";
import styles from "./panels.module.css";
import { Split } from "./Split";
import { useAgentMode } from "./useAgentMode";

const TaskComputer = lazy(() => import("./TaskComputer"));
const TABS = [{ name: "Chat" }, { name: "Desktop" }, { name: "Preview" }, { name: "Terminal" }] as const;

export type View = (typeof TABS)[number]["name"];
type Props = { task: Task; events: readonly Logged[]; children: ReactNode };

/** The chat, and in Agent Mode the task's computer beside it. */
export function AgentLayout({ task, events, children }: Props) {
  const [isOn] = useAgentMode(task);
  const hasTabs = useNarrow() && isOn;
  const [view, setView] = useState<View>("Chat");
  useEffect(() => {
    setView((now) => (task.control === "person" ? "Desktop" : now === "Desktop" ? "Chat" : now));
  }, [task.control]);
  return (
    <div className={styles.column}>
      {hasTabs && <TabBar label="Panels" tabs={TABS} chosen={view} onChoose={setView} />}
      <Split
        name="chat"
        label="Width of the chat"
        orientation="horizontal"
        firstPercent={43}
        only={hasTabs ? (view === "Chat" ? "first" : "second") : undefined}
        first={children}
        second={
          isOn && (
            <Suspense fallback={<Loading what="the computer" />}>
              <TaskComputer key={task.id} task={task} events={events} view={view} onView={setView} />
            </Suspense>
          )
        }
      />
    </div>
  );
}
