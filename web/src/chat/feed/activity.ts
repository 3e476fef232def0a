import type { Task } from "../../api/types";
import type { Words } from "../../api/useTaskLog";
import { inLocalTime } from "../../text/format";
import type { Feed } from "./state";

/** What a task that needs nobody is doing now. */
export function activityOf(task: Task, feed: Feed, words: Words | null): string {
  if (task.reason && !words) return inLocalTime(task.reason);
  if (task.status === "PENDING") return "Waiting for its turn…";
  if (words?.role === "summarizer") return "Summarising the work so far…";
  if (feed.phase === "planning") return "Planning…";
  if (feed.isOpeningDesktop) return "Starting the desktop…";
  if (feed.phase === "checking") return `Checking step ${task.plan_step + 1}…`;
  if (feed.phase === "finishing") return "Storing the results…";
  if (task.play && !feed.isRepairing) return "Playing the routine…";
  if (feed.acting) return "Acting…";
  return words?.text ? "Writing…" : "Thinking…";
}
