import { ArrowDown } from "lucide-react";
import { type Ref, useImperativeHandle, useMemo, useState } from "react";
import { Virtualizer } from "virtua";
import { hasEnded, type Task, waitsForPerson } from "../../api/types";
import type { Words } from "../../api/useTaskLog";
import { Button } from "../../ui/Button";
import { Waiting } from "../Waiting";
import styles from "./Feed.module.css";
import { FeedContext } from "./FeedContext";
import { FeedRow } from "./FeedRow";
import { Now } from "./Now";
import { type Row, rowAt } from "./rows";
import { ShotDialog } from "./ShotDialog";
import type { Shot } from "./shots";
import type { Feed } from "./state";
import { useFollowing } from "./useFollowing";

export type FeedHandle = { follow: () => void };

type Props = { task: Task; feed: Feed; words: Words | null; ref: Ref<FeedHandle> };

const USUAL_ROW_PX = 36;

export function FeedView({ task, feed, words, ref }: Props) {
  const { scroller, isAway, follow, letGo } = useFollowing();
  const [shot, enlarge] = useState<Shot | null>(null);
  const shared = useMemo(
    () => ({ taskId: task.id, unfolded: new Set<string>(), onUnfold: letGo, enlarge }),
    [task.id, letGo],
  );
  useImperativeHandle(ref, () => ({ follow }), [follow]);

  const waits = waitsForPerson(task);
  const unfinished = task.status === "IN_PROGRESS" ? "Running" : "Not run yet";
  const rowFor = (_: unknown, index: number) => {
    const row = rowAt(feed.rows, index) as Row;
    return (
      <FeedRow
        key={row.key}
        row={row}
        task={row.kind === "ending" ? task : undefined}
        unfinished={row.kind === "action" && !row.result ? unfinished : undefined}
        isLatestEnding={index === feed.endingRow}
      />
    );
  };

  return (
    <FeedContext value={shared}>
      <div className={styles.feed}>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
        <section ref={scroller} className={styles.scroller} aria-label="Conversation" tabIndex={0}>
          <div className={styles.column}>
            <Virtualizer
              scrollRef={scroller}
              data={{ length: feed.rows.length }}
              itemSize={USUAL_ROW_PX}
              bufferSize={400}
            >
              {rowFor}
            </Virtualizer>
            {waits && (
              <div className={styles.waiting}>
                <Waiting task={task} isInChat />
              </div>
            )}
            {!waits && !hasEnded(task) && <Now task={task} feed={feed} words={words} />}
          </div>
        </section>
        {isAway && (
          <Button icon={ArrowDown} className={styles.back} data-waiting={waits} onClick={follow}>
            {waits ? "It needs you" : "Jump to the latest"}
          </Button>
        )}
      </div>
      {shot && <ShotDialog shot={shot} onClose={() => enlarge(null)} />}
    </FeedContext>
  );
}
