import { nameOf } from "../api/types";
import { liveTasks } from "../api/useLiveTasks";

/** The server names a field as a request does: "rules[0]: it names…". */
const inPlainWords = (message: string) =>
  message
    .replace(/^rules\[(\d+)\]: it/, (_, index) => `Rule ${Number(index) + 1}`)
    .replace(/^tools\[\d+\]: it/, "An allowed tool")
    .replace(/^(computer|server)s: (?=.* is not in )/, "The $1 ")
    .replace(/^[a-z](?=\w*: )/, (letter) => letter.toUpperCase());

/** The server says which tasks are in the way by their ids. */
export const withTaskNames = (refusal: Error) =>
  new Error(
    inPlainWords(refusal.message).replace(/[0-9a-f-]{36}/g, (id) => {
      const task = liveTasks().tasks.get(id);
      return task ? `“${nameOf(task)}”` : id;
    }),
  );

export const namingTasks = (refusal: Error): never => {
  throw withTaskNames(refusal);
};
