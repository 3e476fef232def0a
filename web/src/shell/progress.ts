import { hasEnded, type Task } from "../api/types";
import { inLocalTime, moment } from "../text/format";
import { STATUSES } from "../ui/StatusBadge";

/** One line on where a task stands: why it waits, the step it is at, or how it ended. */
export function progressOf(task: Task): string {
  const { label } = STATUSES[task.status];
  if (hasEnded(task)) return task.status === "FAILED" ? (task.reason ?? "") : "";
  if (task.control === "person") return "You have control";
  if (task.status === "PAUSED") return label;
  if (task.status === "PENDING" && task.run_at && Date.parse(task.run_at) > Date.now()) {
    return `Starts ${moment(task.run_at)}`;
  }
  if (task.reason || task.status !== "IN_PROGRESS") return inLocalTime(task.reason ?? label);
  const step = task.plan[task.plan_step];
  if (!step) return task.plan.length ? "Finishing" : "Planning";
  return task.plan.length > 1 ? `${task.plan_step + 1}/${task.plan.length} ${step.goal}` : step.goal;
}
