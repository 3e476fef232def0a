import { dotted } from "../manage/kit/Row";
import { duration } from "../text/format";
import { StatusBadge } from "../ui/StatusBadge";
import type { Batch, LedgerRow } from "./queries";

/** Each with the task's status that it looks like. */
export const ROW_STATES = {
  waiting: ["Waiting", "PENDING"],
  running: ["Running", "IN_PROGRESS"],
  done: ["Done", "COMPLETED"],
  skipped: ["Skipped", "CANCELLED"],
  failed: ["Failed", "FAILED"],
  refused: ["Refused", "FAILED"],
  doubtful: ["Doubtful", "NEEDS_HELP"],
  cancelled: ["Cancelled", "CANCELLED"],
} as const;

const BATCH_STATES = {
  running: ["Running", "IN_PROGRESS"],
  paused: ["Paused", "PAUSED"],
  stopped: ["Stopped", "NEEDS_HELP"],
  cancelled: ["Cancelled", "CANCELLED"],
  finished: ["Finished", "COMPLETED"],
} as const;

export const presentIn = ({ counts }: Batch) =>
  (Object.keys(ROW_STATES) as LedgerRow["state"][]).filter((state) => counts[state] > 0);

export const unfinishedOf = ({ counts }: Batch) =>
  counts.failed + counts.refused + counts.doubtful + counts.cancelled;

export const tellCounts = (batch: Batch) =>
  dotted(
    presentIn(batch)
      .map((state) => `${batch.counts[state]} ${state}`)
      .join(", "),
    batch.seconds_left !== null && `about ${duration(batch.seconds_left)} left`,
  );

export function RowBadge({ state }: Pick<LedgerRow, "state">) {
  const [label, status] = ROW_STATES[state];
  return <StatusBadge status={status} label={label} />;
}

export function BatchBadge({ batch }: { batch: Batch }) {
  const [label, status] = BATCH_STATES[batch.status];
  if (batch.status === "finished" && unfinishedOf(batch))
    return <StatusBadge status="NEEDS_HELP" label="Rows to check" />;
  return <StatusBadge status={status} label={label} />;
}
