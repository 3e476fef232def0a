import { nameOf } from "../api/types";
import { liveTasks } from "../api/useLiveTasks";

/** The server says which tasks are in the way by their ids. */
export const withTaskNames = (refusal: Error) =>
  new Error(
    refusal.message.replace(/[0-9a-f-]{36}/g, (id) => {
      const task = liveTasks().tasks.get(id);
      return task ? `“${nameOf(task)}”` : id;
    }),
  );

export const namingTasks = (refusal: Error): never => {
  throw withTaskNames(refusal);
};
