import { RotateCcw } from "lucide-react";
import { useRef } from "react";
import type { Task } from "../api/types";
import type { TaskLog } from "../api/useTaskLog";
import { Button } from "../ui/Button";
import { Problem } from "../ui/States";
import { STATUSES } from "../ui/StatusBadge";
import styles from "./Chat.module.css";
import { useRunAgain } from "./commands";
import { type FeedHandle, FeedView } from "./feed/FeedView";
import { useFeed } from "./feed/useFeed";
import { MessageBox } from "./MessageBox";
import { PinnedPlan } from "./PinnedPlan";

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
  const feed = useFeed(log.events, "owner");
  const view = useRef<FeedHandle>(null);
  return (
    <div className={styles.chat}>
      <PinnedPlan task={task} verdicts={feed.verdicts} />
      <FeedView ref={view} task={task} feed={feed} words={log.words} />
      <div className={styles.foot}>
        {task.status === "CANCELLED" ? (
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
