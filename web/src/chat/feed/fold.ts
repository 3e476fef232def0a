import type { EventOf, Logged } from "../../api/types";
import { nameOfActor } from "../../text/actors";
import { asksPerson } from "../../text/calls";
import { moment } from "../../text/format";
import { RECOURSES } from "../../text/playing";
import { hasPassed, tellGesture } from "../../text/telling";
import { importedMessage } from "./foldImport";
import { acted, beginStep, handedOver, judged, planned, replied, withoutClosing } from "./foldWork";
import { type Row, type RowOf, rowAt } from "./rows";
import { add, amend, type Feed, note } from "./state";

function ended(
  feed: Feed,
  logged: Logged,
  status: RowOf<"ending">["status"],
  report: string,
  result: unknown,
) {
  const next = add(feed, logged, { kind: "ending", status, report, result, outputs: feed.outputs });
  return { ...next, endingRow: feed.rows.length, closing: { text: "", row: null } };
}

function rejected(feed: Feed, logged: Logged, text: string): Feed {
  if (!text.trim()) return note(feed, logged);
  return add(feed, logged, {
    kind: "person",
    text,
    files: [],
    who: feed.who,
    caption: `${feed.who} rejected it`,
  });
}

/** One row for a wait is enough. */
const saysWhyItWaits = (row: Row | null | undefined) =>
  row?.kind === "action" ? asksPerson(row.call) : row?.kind === "note" && row.about === "model_call_failed";

function captionOf({ priority, computer, run_at, models }: EventOf<"task_created">): string {
  const parts = [
    priority !== "MEDIUM" && `${priority.charAt(0)}${priority.slice(1).toLowerCase()} priority`,
    ...new Set(Object.values(models)),
    computer && `On ${computer.name}`,
    run_at && `From ${moment(run_at)}`,
  ];
  return parts.filter(Boolean).join(" · ");
}

function evolve(feed: Feed, logged: Logged): Feed {
  const { event } = logged;
  switch (event.type) {
    case "task_created": {
      const phase = event.play ? "working" : "planning";
      return add({ ...feed, phase, approvesPlans: event.approve_plan, workspace: event.workspace }, logged, {
        kind: "person",
        text: event.description,
        files: event.files,
        who: feed.who,
        caption: captionOf(event),
      });
    }
    case "task_forked": {
      const goals = event.steps.map((step) => step.goal);
      const lines = [...event.messages.map((text) => `A message: ${text}`), ...event.text.split("\n")].filter(
        Boolean,
      );
      const phase = event.planning_for ? "planning" : "working";
      const outputs = { files: event.outputs, leftOut: [] };
      return note({ ...feed, phase, goals, finishedSteps: event.reports.length, outputs }, logged, {
        detail: lines.length ? { lines } : undefined,
      });
    }
    case "message_sent": {
      const next = add(feed, logged, { kind: "person", text: event.text, files: [], who: feed.who });
      return feed.phase === "planning" ? next : { ...next, phase: "working" };
    }
    case "plan_made":
      return planned(feed, logged, event);
    case "play_started": {
      const goals = event.steps.map((step) => step.goal);
      return note({ ...feed, phase: "working", goals, finishedSteps: 0, verdicts: {} }, logged);
    }
    case "step_begun": {
      const acting = { reply: logged.version, row: feed.rows.length, calls: 1 };
      return add({ ...feed, phase: "working", isRepairing: false, acting }, logged, {
        kind: "action",
        call: event.call,
        result: null,
      });
    }
    case "step_played": {
      const phase = event.step + 1 < feed.goals.length ? "working" : "finishing";
      const next: Feed = { ...feed, phase, finishedSteps: event.step + 1 };
      return event.mark === "seen" && event.read == null ? next : note(next, logged);
    }
    case "play_stumbled":
      if (event.then === "again") return feed;
      return note({ ...feed, isRepairing: event.then === "model" }, logged, {
        tone: "bad",
        text: RECOURSES[event.then],
        detail: { lines: [event.reason] },
      });
    case "model_replied":
      return replied(feed, logged, event);
    case "action_finished":
      return acted(feed, logged, event);
    case "step_judged":
      return judged(feed, logged, event);
    case "attempt_ended": {
      const next: Feed = { ...feed, phase: "checking" };
      return event.stuck || event.result_problem ? note(next, logged, { tone: "bad" }) : next;
    }
    case "verify_ran":
      return note(feed, logged, {
        tone: hasPassed(event.result) ? "good" : "bad",
        detail: { result: event.result },
      });
    case "message_imported":
      return importedMessage(feed, logged, event);
    case "task_imported": {
      const { status, report, reason, result } = event;
      const next = note(feed, logged);
      const isOver = status === "COMPLETED" || status === "FAILED" || status === "CANCELLED";
      return isOver ? ended(next, logged, status, report ?? reason ?? "", result) : next;
    }
    case "summary_imported":
    case "summary_made":
      return note(feed, logged, { detail: { markdown: event.text } });
    case "person_acted": {
      const lines = [
        ...event.gestures.map(tellGesture),
        ...(event.whole ? [] : ["Not all of it was recorded."]),
      ];
      return note(feed, logged, { detail: event.gestures.length ? { lines } : undefined });
    }
    case "help_needed":
      if (saysWhyItWaits(rowAt(feed.rows, feed.rows.length - 1))) return feed;
      return note(feed, logged, {
        text: `Stopped for your help${event.computer ? ` on ${event.computer.name}` : ""}`,
        detail: { lines: [event.reason] },
      });
    case "approval_requested":
      if (event.subject === "plan") return note(feed, logged);
      if (
        event.marked.every((index) =>
          saysWhyItWaits(feed.acting && rowAt(feed.rows, feed.acting.row + index)),
        )
      )
        return feed;
      return note(feed, logged, {
        text: "Asked you to approve these actions",
        detail: { lines: [event.reason] },
      });
    case "approval_given":
      return feed.acting ? note(feed, logged) : beginStep(note(feed, logged), logged);
    case "approval_refused":
      return rejected({ ...feed, phase: feed.acting ? "working" : "planning" }, logged, event.note);
    case "review_requested":
      return note(withoutClosing(feed), logged, { detail: { markdown: feed.closing.text } });
    case "result_rejected":
      return rejected({ ...feed, phase: "working" }, logged, event.note);
    case "task_completed":
      return ended(withoutClosing(feed), logged, "COMPLETED", event.report, event.result);
    case "task_failed":
      return ended(feed, logged, "FAILED", event.report ?? event.reason, null);
    case "task_cancelled":
      return ended(feed, logged, "CANCELLED", event.reason, null);
    case "task_reopened":
      return { ...feed, phase: "planning", endingRow: null };
    case "outputs_collected": {
      const outputs = { files: event.files, leftOut: event.left_out };
      return { ...(feed.endingRow === null ? feed : amend(feed, feed.endingRow, { outputs })), outputs };
    }
    case "computer_leased":
      return { ...feed, isOpeningDesktop: true };
    case "computer_opened":
      return { ...feed, isOpeningDesktop: false };
    case "computer_lost":
      return note({ ...feed, isOpeningDesktop: false }, logged, { tone: "bad" });
    case "model_call_failed":
      return event.late || event.aside ? feed : note(feed, logged);
    case "notice_tried":
      return event.failures.length ? note(feed, logged) : feed;
    case "computer_expired":
      return feed.endingRow === null ? note(feed, logged) : feed;
    case "child_ordered":
      return handedOver(feed, logged, event);
    case "child_ended": {
      const row = feed.childRows[event.child];
      return row === undefined ? feed : amend(feed, row, { ending: event });
    }
    case "task_moved":
      if (event.workspace === feed.workspace) return feed;
      return note({ ...feed, workspace: event.workspace }, logged, {
        text: `${feed.who} moved it to another workspace`,
      });
    case "carry_over_made":
      return note(feed, logged, { detail: { markdown: event.text } });
    case "lessons_drawn":
      return event.lessons.length ? note(feed, logged, { detail: { lines: event.lessons } }) : feed;
    case "lessons_filed":
      return event.problem ? note(feed, logged) : feed;
    case "memory_failed":
      return event.retry_at ? feed : note(feed, logged);
    case "repair_filed":
    case "task_paused":
    case "task_taken_over":
    case "task_resumed":
    case "result_approved":
    case "looks_requested":
    case "model_call_deferred":
    case "desktop_restarted":
    case "task_restored":
    case "screenshots_dropped":
      return note(feed, logged);
    case "call_begun":
    case "call_answered":
    case "child_started":
    case "child_dismissed":
    case "parent_told":
    case "task_admitted":
    case "task_deleted":
    case "task_purged":
    case "model_call_aborted":
    case "computer_fenced":
    case "computer_passed_on":
    case "computer_released":
      return feed;
    default:
      event satisfies never; // A later release may add types.
      return feed;
  }
}

export const fold = (feed: Feed, logged: Logged): Feed => ({
  ...evolve({ ...feed, who: nameOfActor(logged.actor, feed.viewer) ?? feed.who }, logged),
  version: logged.version,
});
