import type { Task } from "../api/types";

export function Waiting({ task }: { task: Task }) {
  return <p>{task.reason}</p>;
}
