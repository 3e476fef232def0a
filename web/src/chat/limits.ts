import type { Task } from "../api/types";
import { dollars, duration } from "../text/format";

/** The three parts of a budget. `scale` turns what a person types into what the API takes. */
export const LIMITS = [
  { field: "usd", label: "Cost", unit: "Dollars", scale: 1, step: "any", show: dollars },
  { field: "turns", label: "Turns", unit: "Turns", scale: 1, step: "1", show: (turns: number) => `${turns}` },
  { field: "seconds", label: "Working time", unit: "Minutes", scale: 60, step: "any", show: duration },
] as const;

export const limitsOf = (task: Task) => {
  const used = {
    usd: task.usage.usd + task.drawn_usd,
    turns: task.turns + task.drawn_turns,
    seconds: task.worked_s ?? 0,
  };
  return LIMITS.map((limit) => ({ ...limit, used: used[limit.field], most: task.budget[limit.field] }));
};

export const spentLimitsOf = (task: Task) => limitsOf(task).filter(({ used, most }) => used >= most);
