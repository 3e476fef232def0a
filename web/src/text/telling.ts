import type { EventOf, Schemas, TaskEvent } from "../api/types";
import { oneLine, tellCall } from "./calls";
import { dollars, duration, moment, plural } from "./format";
import { MARKS, RECOURSES } from "./playing";

export { tellCall };

export const VERDICTS = {
  success: "passed its check",
  retry: "needs another try",
  replan: "needs a new plan",
  needs_help: "needs your help",
  fail: "cannot be done",
} as const;

const OUTCOMES = { ok: "", failed: " (failed)", not_run: " (not run)", unknown: " (outcome unknown)" };

const tellBudget = ({ usd, turns, seconds }: Schemas["Budget"]) =>
  `${dollars(usd)}, ${plural(turns, "turn")} and ${duration(seconds)}`;

export function tellGesture({ action, coordinate, end, key, count }: Schemas["Gesture"]): string {
  if (action === "type") return `Type ${plural(count, "character")}`;
  if (action === "key") return `Press ${key}${count > 1 ? ` ${count} times` : ""}`;
  const verb = action.charAt(0).toUpperCase() + action.slice(1).replace("_", "-");
  const from = coordinate && `${end ? "from" : "at"} ${coordinate.join(", ")}`;
  return [verb, key, from, end && `to ${end.join(", ")}`].filter(Boolean).join(" ");
}

export const hasPassed = (result: Schemas["Result"]) => result.outcome === "ok" && !result.exit_code;

const MEMORIES = { carry_over: "the carry-over", lessons: "lessons" };

export const titleOf = ({ title, description }: EventOf<"task_created">) => oneLine(title || description);
export const botOf = ({ bot }: EventOf<"task_created">) => bot?.name ?? "the default bot";

function tellReply({ role, late, aside, flaw, text, calls }: EventOf<"model_replied">): string {
  if (aside) return `The ${role} looked back on the task`;
  if (late) return `The ${role} replied too late`;
  if (flaw) return `The ${role}’s reply could not be used. ${flaw.message}`;
  if (role !== "executor") return `The ${role} replied`;
  return text.trim() || `Chose: ${calls.map((call) => tellCall(call)).join("; ")}`;
}

function tellResumed({ budget, models }: EventOf<"task_resumed">, who: string): string {
  const changes = [
    ...(budget ? [`a budget of ${tellBudget(budget)}`] : []),
    ...new Set(Object.values(models)),
  ];
  const resumed = who === "You" ? "Resumed" : `${who} resumed it`;
  return changes.length ? `${resumed} with ${changes.join(", ")}` : resumed;
}

function tell(event: TaskEvent, who: string): string {
  switch (event.type) {
    case "task_created":
      return `Created: ${event.description}`;
    case "task_forked":
      return `Forked from event ${event.at} of another task`;
    case "task_admitted":
      return "Got its turn to work";
    case "message_sent":
      return `${who} said: ${event.text}`;
    case "help_needed":
      return `Asked for help${event.computer ? ` on ${event.computer.name}` : ""}: ${event.reason}`;
    case "task_paused":
      return `${who} paused it`;
    case "task_taken_over":
      return `${who} took over`;
    case "task_resumed":
      return tellResumed(event, who);
    case "task_reopened":
      return "Reopened for a follow-up";
    case "approval_requested":
      return event.subject === "plan"
        ? "Asked you to approve the plan"
        : `Asked for approval: ${event.reason}`;
    case "approval_given":
      return `${who} approved`;
    case "approval_refused":
      return `${who} rejected it${event.note && `: ${event.note}`}`;
    case "review_requested":
      return "Asked you to review the result";
    case "result_approved":
      return `${who} approved the result`;
    case "result_rejected":
      return `${who} rejected the result${event.note && `: ${event.note}`}`;
    case "task_completed":
      return "Completed";
    case "task_failed":
      return `Failed: ${event.reason}`;
    case "task_cancelled":
      return `Cancelled: ${event.reason}`;
    case "task_deleted":
      return "Deleted";
    case "task_purged":
      return "Erased";
    case "task_restored":
      return `Restored from a backup of ${moment(event.backed_up_at)}. It may have done more since`;
    case "screenshots_dropped":
      return "Its screenshots are no longer kept";
    case "plan_made":
      return `Planned ${plural(event.steps.length, "step")}`;
    case "model_replied":
      return tellReply(event);
    case "model_call_failed": {
      const again = event.retry_at ? `, and is tried again at ${moment(event.retry_at)}` : "";
      return `The model call failed${again}. ${event.message}`;
    }
    case "model_call_aborted":
      return "Stopped the model in mid-reply";
    case "model_call_deferred":
      return `Waits until ${moment(event.until)}: ${event.model} is at its rate limit`;
    case "action_finished":
      return tellCall(event.call, event.result) + (OUTCOMES[event.result.outcome] ?? "");
    case "message_imported": {
      const pieces = event.passages.flatMap((passage) => passage.pieces);
      const told = pieces.map(({ kind, text }) => text || `(${kind.replace("_", " ")})`).join(" ");
      const isOwn = event.role === "user" && event.passages.every((passage) => passage.kind === "own");
      return isOwn ? `${who} said: ${told}` : told;
    }
    case "task_imported":
      return `Imported from ${event.source}, where all of the above happened`;
    case "summary_imported":
    case "summary_made":
      return "Summarised the work so far";
    case "attempt_ended":
      if (event.stuck) return `Stopped for repeating itself. ${event.stuck}`;
      if (event.result_problem) return `The result does not fit the schema. ${event.result_problem}`;
      return "Handed the step in to be checked";
    case "verify_ran":
      return `Your verify command ${hasPassed(event.result) ? "passed" : "failed"}`;
    case "looks_requested":
      return `Checked for itself: ${event.looks.map((look) => look.target || `the ${look.kind}`).join(", ")}`;
    case "step_judged":
      return `Step ${event.step + 1} ${VERDICTS[event.verdict]}. ${event.reason}`;
    case "play_started":
      return `Started the routine${event.reused ? ", on a desktop that was set up" : ""}`;
    case "step_begun":
      return `Next: ${tellCall(event.call)}`;
    case "step_played":
      return event.read == null ? `Step ${event.step + 1}: ${MARKS[event.mark]}` : `Read “${event.read}”`;
    case "play_stumbled":
      return `${RECOURSES[event.then]}. ${event.reason}`;
    case "repair_filed":
      return event.problem
        ? `The repair was not kept. ${event.problem}`
        : `The repair is now version ${event.version} of the routine`;
    case "computer_passed_on":
      return "Passed its desktop on to the next row";
    case "computer_leased":
      return `Got a computer on ${event.machine}`;
    case "computer_opened":
      return "The desktop is ready";
    case "desktop_restarted":
      return "The desktop restarted. Its files are kept";
    case "person_acted":
      if (event.gestures.length)
        return `${who} made ${plural(event.gestures.length, "input")} on the desktop`;
      return event.whole
        ? `${who} left the desktop as it was`
        : "What was done on the desktop was not recorded";
    case "outputs_collected":
      return `Stored ${plural(event.files.length, "file")}`;
    case "computer_fenced":
      return "The agent’s input was stopped";
    case "computer_expired":
      return "The desktop could be kept no longer";
    case "computer_released":
      return "Gave the computer back";
    case "computer_lost":
      return `The computer was lost. ${event.reason}`;
    case "notice_tried":
      return event.failures.length ? `A notice failed. ${event.failures.join(" ")}` : "Sent a notice";
    case "task_moved":
      return `${who} moved it`;
    case "call_begun":
      return "Began a call that is made only once";
    case "call_answered":
      return `Got the call’s answer${OUTCOMES[event.result.outcome] ?? ""}`;
    case "child_ordered":
      return `Handed over to ${botOf(event.brief)}: ${titleOf(event.brief)}`;
    case "child_started":
      return "A task that it handed over was created";
    case "child_dismissed":
      return "Cancelled a task that it had handed over";
    case "child_ended":
      return `A task that it handed over ended as ${event.status.toLowerCase()}. ${event.report}`;
    case "parent_told":
      return "Reported to the task that handed it over";
    case "carry_over_made":
      return "Left a carry-over for the session’s next tasks";
    case "lessons_drawn":
      return event.lessons.length ? `Drew ${plural(event.lessons.length, "lesson")}` : "Drew no lessons";
    case "lessons_filed":
      return event.problem
        ? `Its lessons were not kept. ${event.problem}`
        : "Kept its lessons in the workspace";
    case "memory_failed": {
      const again = event.retry_at ? `, and tries again at ${moment(event.retry_at)}` : "";
      return `Could not write ${MEMORIES[event.subject]}${again}. ${event.reason}`;
    }
    default:
      // A later release may add types.
      return (event satisfies never as { type: string }).type.replaceAll("_", " ");
  }
}

/** `who` is the person who acted last. */
export const tellEvent = (event: TaskEvent, who: string) => oneLine(tell(event, who), 300);
