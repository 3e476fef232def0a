import { useEffect } from "react";
import type { Task } from "../api/types";
import { useStoredForTask } from "./useStoredForTask";

/** It turns on when the task gets a computer, and then changes only when a person changes it. */
export function useAgentMode(task: Task): [boolean, (on: boolean) => void] {
  const [chosen, choose] = useStoredForTask("agent-mode", task.id);
  const isOn = chosen ?? task.computer !== null;
  useEffect(() => {
    if (isOn && chosen === undefined) choose(true);
  });
  return [isOn, choose];
}
