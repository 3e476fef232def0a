import { useStored } from "../ui/useStored";

const REMEMBERED_TASKS = 200;

/** A yes or no that this browser remembers for each of the latest tasks. */
export function useStoredForTask(name: string, task: string): [boolean | undefined, (on: boolean) => void] {
  const [all, setAll] = useStored<[task: string, on: boolean][]>(name, []);
  const set = (on: boolean) =>
    setAll([...all.filter(([id]) => id !== task).slice(1 - REMEMBERED_TASKS), [task, on]]);
  return [all.find(([id]) => id === task)?.[1], set];
}
