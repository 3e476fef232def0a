import { useEffect } from "react";
import type { Task } from "../api/types";
import { useStored } from "../ui/useStored";

const REMEMBERED_TASKS = 200;

/** It turns on when the task gets a computer, and then changes only when a person changes it. */
export function useAgentMode(task: Task): [boolean, (on: boolean) => void] {
  const [choices, setChoices] = useStored<[id: string, on: boolean][]>("agent-mode", []);
  const chosen = choices.find(([id]) => id === task.id)?.[1];
  const choose = (on: boolean) =>
    setChoices([...choices.filter(([id]) => id !== task.id).slice(1 - REMEMBERED_TASKS), [task.id, on]]);
  const isOn = chosen ?? task.computer !== null;
  useEffect(() => {
    if (isOn && chosen === undefined) choose(true);
  });
  return [isOn, choose];
}
