import type { Logged, TaskEvent } from "../api/types";

export type Lease = {
  /** The version at which the desktop that is up now was opened. */
  openedAt: number | null;
  isAttached: boolean;
  isTakenOver: boolean;
};

const ENDS_A_TAKEOVER = new Set<TaskEvent["type"]>([
  "task_resumed",
  "task_failed",
  "computer_expired",
  "computer_lost",
]);

export function leaseOf(events: readonly Logged[]): Lease {
  const lease: Lease = { openedAt: null, isAttached: false, isTakenOver: false };
  for (const { version, event } of events) {
    if (event.type === "computer_leased") lease.isAttached = event.kind === "attached";
    if (event.type === "computer_opened") lease.openedAt ??= version;
    if (event.type === "computer_released" || event.type === "computer_lost") lease.openedAt = null;
    if (event.type === "task_taken_over") lease.isTakenOver = true;
    if (ENDS_A_TAKEOVER.has(event.type)) lease.isTakenOver = false;
  }
  return lease;
}
