import { ListPlus, Repeat, RotateCcw } from "lucide-react";
import { lazy, Suspense, useRef, useState } from "react";
import { Link } from "wouter";
import { hasEnded, type Task } from "../api/types";
import type { TaskLog } from "../api/useTaskLog";
import { useViewer } from "../api/useViewer";
import { Button, buttonClass } from "../ui/Button";
import { Problem } from "../ui/States";
import { STATUSES } from "../ui/StatusBadge";
import { About } from "./About";
import styles from "./Chat.module.css";
import { useRunAgain } from "./commands";
import { type FeedHandle, FeedView } from "./feed/FeedView";
import { useFeed } from "./feed/useFeed";
import { MessageBox } from "./MessageBox";
import { PinnedPlan } from "./PinnedPlan";
import { nextTaskPath } from "./session";
import { useCanSteer } from "./useCanSteer";

const SaveRoutine = lazy(async () => ({ default: (await import("../routines/SaveRoutine")).SaveRoutine }));

function Saving({ task }: { task: Task }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button look="quiet" icon={Repeat} className={styles.next} onClick={() => setOpen(true)}>
        Save as a routine
      </Button>
      <Suspense>{isOpen && <SaveRoutine task={task} onClose={() => setOpen(false)} />}</Suspense>
    </>
  );
}

function Closed({ task }: { task: Task }) {
  const again = useRunAgain(task);
  return (
    <>
      <Problem error={again.error} />
      <div className={styles.closed}>
        A cancelled task hears no more messages.
        <Button icon={RotateCcw} disabled={again.isPending} onClick={() => again.mutate()}>
          Run again
        </Button>
      </div>
    </>
  );
}

export function Chat({ task, log }: { task: Task; log: TaskLog }) {
  const feed = useFeed(log.events, useViewer());
  const canSteer = useCanSteer(task);
  const view = useRef<FeedHandle>(null);
  return (
    <div className={styles.chat}>
      <About task={task} />
      <PinnedPlan task={task} verdicts={feed.verdicts} />
      <FeedView ref={view} task={task} feed={feed} words={log.words} />
      <div className={styles.foot}>
        {canSteer && hasEnded(task) && (task.session || task.bot !== "default") && (
          <Link href={nextTaskPath(task)} className={`${buttonClass("quiet")} ${styles.next}`}>
            <ListPlus aria-hidden />
            Next task in this session
          </Link>
        )}
        {canSteer && task.status === "COMPLETED" && !task.play && task.intent !== "answer" && (
          <Saving task={task} />
        )}
        {!canSteer ? (
          <p className={styles.closed}>You can watch this task. It takes the role operator to steer it.</p>
        ) : task.play && (hasEnded(task) || !feed.isRepairing) ? (
          <p className={styles.closed}>A routine’s run takes no messages, since no model would read them.</p>
        ) : task.status === "CANCELLED" ? (
          <Closed task={task} />
        ) : (
          <MessageBox task={task} onSent={() => view.current?.follow()} />
        )}
      </div>
      <p className="visually-hidden" aria-live="polite">
        The task’s status is: {STATUSES[task.status].label.toLowerCase()}.
      </p>
    </div>
  );
}
