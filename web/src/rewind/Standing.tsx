import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Plan } from "../chat/Plan";
import { dollars, duration } from "../text/format";
import { Problem } from "../ui/States";
import { StatusBadge } from "../ui/StatusBadge";
import styles from "./MomentView.module.css";
import type { Moment } from "./moments";
import { useSource } from "./source";
import { useThrottled } from "./useThrottled";

const ASK_MS = 400;

/** The task as it stood. The server replays its log for each answer, so it is asked sparingly. */
export function Standing({ moment }: { moment: Moment }) {
  const source = useSource();
  const at = useThrottled(moment.version, ASK_MS);
  const {
    data: task,
    error,
    refetch,
  } = useQuery({
    queryKey: ["task-at", source.key, at],
    queryFn: ({ signal }) => source.stateAt(at, signal),
    staleTime: Number.POSITIVE_INFINITY,
    placeholderData: keepPreviousData,
  });
  return (
    <>
      <dl className={styles.figures}>
        <div aria-busy={task?.version !== moment.version}>
          <dt>Status then</dt>
          <dd>{task && <StatusBadge status={task.status} />}</dd>
        </div>
        <div>
          <dt>Elapsed</dt>
          <dd>{duration(moment.elapsedS)}</dd>
        </div>
        <div>
          <dt>Cost so far</dt>
          <dd>{dollars(moment.usd)}</dd>
        </div>
      </dl>
      <Problem error={error} onRetry={refetch} />
      {task && (
        <div>
          <h3>Plan then</h3>
          {task.plan.length ? <Plan task={task} /> : <p>None yet</p>}
        </div>
      )}
    </>
  );
}
