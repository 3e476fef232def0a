import type { Logged } from "../api/types";

export type Lease = {
  /** The version at which the desktop that is up now was opened. */
  openedAt: number | null;
  isAttached: boolean;
  isTakenOver: boolean;
};

export function leaseOf(events: readonly Logged[]): Lease {
  const lease: Lease = { openedAt: null, isAttached: false, isTakenOver: false };
  for (const { version, event } of events) {
    if (event.type === "computer_leased") lease.isAttached = event.kind === "attached";
    if (event.type === "computer_opened") lease.openedAt ??= version;
    if (event.type === "computer_released" || event.type === "computer_lost") lease.openedAt = null;
    if (event.type === "task_taken_over") lease.isTakenOver = true;
    if (event.type === "task_resumed") lease.isTakenOver = false;
  }
  return lease;
}
