import type { EventOf, Logged, TaskEvent } from "../../api/types";
import { botOf, titleOf, VERDICTS } from "../../text/telling";
import { withoutRow } from "./rows";
import { add, amend, type Feed, note } from "./state";

type At<Type extends TaskEvent["type"]> = [Feed, Logged, EventOf<Type>];

/** A plan of one step needs no heading. */
export function beginStep(feed: Feed, logged: Logged): Feed {
  const goal = feed.goals[feed.finishedSteps];
  if (goal === undefined || feed.goals.length === 1) return feed;
  return add(feed, logged, { kind: "step", number: feed.finishedSteps + 1, goal });
}

export function planned(...[feed, logged, { steps }]: At<"plan_made">): Feed {
  const done = feed.finishedSteps;
  const goals = steps.map((step) => step.goal);
  const verdicts = Object.fromEntries(Object.entries(feed.verdicts).filter(([step]) => Number(step) < done));
  const next = note(
    { ...feed, phase: "working", goals: [...feed.goals.slice(0, done), ...goals], verdicts },
    logged,
    { detail: { lines: goals.map((goal, index) => `${done + index + 1}. ${goal}`) } },
  );
  return feed.approvesPlans ? next : beginStep(next, logged);
}

export function replied(...[feed, logged, reply]: At<"model_replied">): Feed {
  if (reply.late || reply.aside) return feed;
  if (reply.flaw) return note(feed, logged);
  let next = reply.thinking?.trim() ? add(feed, logged, { kind: "thought", text: reply.thinking }) : feed;
  if (reply.role !== "executor") return next; // The others' text is told by the event that follows.
  const row = reply.text.trim() ? next.rows.length : null;
  if (row !== null) next = add(next, logged, { kind: "words", text: reply.text });
  const calls = reply.calls.length;
  const acting = calls ? { reply: logged.version, row: next.rows.length, calls } : null;
  for (const call of reply.calls) next = add(next, logged, { kind: "action", call, result: null });
  return { ...next, phase: "working", acting, closing: { text: reply.text, row: calls ? null : row } };
}

export function acted(...[feed, logged, { reply, index, call, result }]: At<"action_finished">): Feed {
  const { acting } = feed;
  if (acting?.reply !== reply) return add(feed, logged, { kind: "action", call, result });
  const row = acting.row + index;
  const hasHanded = call.name === "hand_over_task" && result.outcome === "ok";
  const handingRows = hasHanded ? [...feed.handingRows, row] : feed.handingRows;
  const next = amend({ ...feed, handingRows }, row, { result, version: logged.version, at: logged.at });
  return index + 1 === acting.calls ? { ...next, acting: null } : next;
}

export function handedOver(...[feed, logged, { child: id, brief }]: At<"child_ordered">): Feed {
  const content = { kind: "child", id, bot: botOf(brief), title: titleOf(brief), ending: null } as const;
  const [row, ...handingRows] = feed.handingRows;
  const next = row === undefined ? add(feed, logged, content) : amend(feed, row, content);
  return { ...next, handingRows, childRows: { ...feed.childRows, [id]: row ?? feed.rows.length } };
}

export function judged(...[feed, logged, event]: At<"step_judged">): Feed {
  const { step, verdict, reason } = event;
  const hasPassed = verdict === "success";
  const next = note({ ...feed, verdicts: { ...feed.verdicts, [step]: event } }, logged, {
    tone: hasPassed ? "good" : "bad",
    text: `Step ${step + 1} ${VERDICTS[verdict]}. ${reason}`,
  });
  if (!hasPassed) return { ...next, phase: verdict === "replan" ? "planning" : "working" };
  const phase = step + 1 < feed.goals.length ? "working" : "finishing";
  return beginStep({ ...next, finishedSteps: step + 1, phase }, logged);
}

/** For when the executor's last words are about to be shown as the result, and would be read twice. */
export function withoutClosing(feed: Feed): Feed {
  const { text, row } = feed.closing;
  return row === null ? feed : { ...feed, rows: withoutRow(feed.rows, row), closing: { text, row: null } };
}
