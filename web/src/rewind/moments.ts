import type { EventOf, Logged, TaskEvent } from "../api/types";
import { type Screenshot, screenshotsOf } from "../computer/screenshots";
import { nameOfActor } from "../text/actors";

export type Mark = "step" | "verdict" | "error" | "person";

/** An event, and how things stood just after it. */
export type Moment = Logged & {
  mark: Mark | null;
  /** The name of whoever acted last. */
  who: string;
  elapsedS: number;
  usd: number;
  screenshot: Screenshot | null;
  /** The newest reply of a model so far. */
  reply: Logged<EventOf<"model_replied">> | null;
};

const MARKS: Partial<Record<TaskEvent["type"], Mark>> = {
  step_judged: "verdict",
  task_failed: "error",
  model_call_failed: "error",
  computer_lost: "error",
  desktop_restarted: "error",
  task_forked: "person",
  task_moved: "person",
  message_sent: "person",
  help_needed: "person",
  task_paused: "person",
  task_taken_over: "person",
  task_resumed: "person",
  task_cancelled: "person",
  person_acted: "person",
  approval_requested: "person",
  approval_given: "person",
  approval_refused: "person",
  review_requested: "person",
  result_approved: "person",
  result_rejected: "person",
};

function markOf(event: TaskEvent): Mark | null {
  if ("flaw" in event && event.flaw) return "error";
  if (event.type === "child_ended" && event.status === "FAILED") return "error";
  if (event.type === "attempt_ended" && event.stuck) return "error";
  if (event.type === "action_finished" || event.type === "verify_ran")
    return ["failed", "unknown"].includes(event.result.outcome) ? "error" : null;
  return MARKS[event.type] ?? null;
}

export function timelineOf(events: readonly Logged[], viewer: string): Moment[] {
  const screenshots = screenshotsOf(events);
  const start = Date.parse(events[0]?.at ?? "");
  let usd = 0;
  let who = "You";
  let reply: Moment["reply"] = null;
  let isStepNew = false;
  return events.map((logged, index) => {
    const { event } = logged;
    let mark = markOf(event);
    who = nameOfActor(logged.actor, viewer) ?? who;
    if ("usage" in event) usd += event.usage.usd;
    if (event.type === "plan_made" || (event.type === "step_judged" && event.verdict === "success"))
      isStepNew = true;
    if (event.type === "model_replied") {
      reply = { ...logged, event };
      if (isStepNew && event.role === "executor" && !mark) [mark, isStepNew] = ["step", false];
    }
    const elapsedS = (Date.parse(logged.at) - start) / 1000;
    return { ...logged, mark, who, elapsedS, usd, reply, screenshot: screenshots[index] ?? null };
  });
}

/** Such as 0:07 or 1:02:07. */
export function clock(seconds: number): string {
  const whole = Math.max(Math.floor(seconds), 0);
  const two = (number: number) => `${number % 60}`.padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes)}`}:${two(whole)}`;
}
