import { useDeferredValue } from "react";
import type { Task } from "../../api/types";
import type { Words } from "../../api/useTaskLog";
import { Markdown } from "../../text/Markdown";
import { StatusIcon } from "../../ui/StatusBadge";
import { useStored } from "../../ui/useStored";
import { activityOf } from "./activity";
import styles from "./Feed.module.css";
import type { Feed } from "./state";

const THOUGHT_CHARS = 1500;

/** The end of the feed while the agent works: what it is doing, and what it has said so far. */
export function Now({ task, feed, words }: { task: Task; feed: Feed; words: Words | null }) {
  const [showsThoughts, setShowsThoughts] = useStored("live-thoughts", true);
  const said = words?.role === "executor" ? words.text : "";
  const parsed = useDeferredValue(said);
  const thinking = said ? "" : words?.thinking.slice(-THOUGHT_CHARS).trim();
  return (
    <div className={styles.now}>
      {said && <Markdown text={parsed} />}
      <div className={styles.activity} data-status={task.status}>
        <span aria-hidden>
          <StatusIcon status={task.status} />
        </span>
        <p>{activityOf(task, feed, words)}</p>
        {thinking && (
          <button
            type="button"
            aria-expanded={showsThoughts}
            onClick={() => setShowsThoughts(!showsThoughts)}
          >
            {showsThoughts ? "Hide thoughts" : "Show thoughts"}
          </button>
        )}
      </div>
      {thinking && showsThoughts && (
        <div className={styles.thinking}>
          <p>{thinking}</p>
        </div>
      )}
    </div>
  );
}
