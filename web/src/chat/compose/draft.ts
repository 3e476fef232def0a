import type { Schemas } from "../../api/types";
import { readParams } from "../../text/params";
import { LIMITS } from "../limits";

export const EMPTY_DRAFT = {
  description: "",
  title: "",
  params: "",
  bot: "",
  workspace: "",
  session: "",
  priority: "MEDIUM" as Schemas["Priority"],
  model: "",
  computer: "",
  runAt: "",
  usd: "",
  turns: "",
  seconds: "", // As typed, in the unit that its limit names.
  approvePlan: false,
  review: false,
  verify: "",
  /** New with each change, so that sending the same draft again makes one task. */
  key: "",
};

export type Draft = typeof EMPTY_DRAFT;
export type Editing = { draft: Draft; edit: (change: Partial<Draft>) => void };

export const budgetOf = (draft: Draft) =>
  LIMITS.filter(({ field }) => draft[field] !== "").map((limit) => ({
    ...limit,
    most: Number(draft[limit.field]) * limit.scale,
  }));

export function budgetProblem(draft: Draft): Error | null {
  const wrong = budgetOf(draft).find(({ most, step }) => most <= 0 || (step === "1" && most % 1 !== 0));
  if (!wrong) return null;
  const kind = wrong.step === "1" ? "a whole number" : "a number";
  return new Error(`The budget’s ${wrong.unit.toLowerCase()} must be ${kind} above 0, or left empty.`);
}

/** Throws if its params cannot be read. */
export function briefOf(draft: Draft, workspace: string | null): Schemas["NewTask"] {
  return {
    description: draft.description.trim(),
    title: draft.title.trim() || null,
    params: readParams(draft.params),
    bot: draft.bot || null,
    workspace,
    session: draft.session.trim() || null,
    priority: draft.priority,
    model: draft.model.trim() || null,
    computer: draft.computer || null,
    run_at: draft.runAt ? new Date(draft.runAt).toISOString() : null,
    budget: Object.fromEntries(budgetOf(draft).map(({ field, most }) => [field, most])),
    approve_plan: draft.approvePlan,
    review: draft.review,
    verify: draft.verify.trim() || null,
  };
}
