import type { Task } from "../../api/types";
import type { Words } from "../../api/useTaskLog";
import { moment } from "../../text/format";
import type { Feed } from "./state";

const ISO_TIME = /\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)/g;

/** The gateway's sentences give times in UTC. */
export const inLocalTime = (sentence: string) =>
  sentence.replace(ISO_TIME, (iso) => (Number.isNaN(Date.parse(iso)) ? iso : moment(iso)));

/** What a task that needs nobody is doing now. */
export function activityOf(task: Task, feed: Feed, words: Words | null): string {
  if (task.reason && !words) return inLocalTime(task.reason);
  if (task.status === "PENDING") return "Waiting for its turn…";
  if (words?.role === "summarizer") return "Summarising the work so far…";
  if (feed.phase === "planning") return "Planning…";
  if (feed.isOpeningDesktop) return "Starting the desktop…";
  if (feed.phase === "checking") return `Checking step ${task.plan_step + 1}…`;
  if (feed.phase === "finishing") return "Storing the results…";
  if (feed.acting) return "Acting…";
  return words?.text ? "Writing…" : "Thinking…";
}
