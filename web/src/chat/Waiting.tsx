import { type Task, waitsForPerson } from "../api/types";
import { Review } from "./waiting/Review";
import { Stopped } from "./waiting/Stopped";

/** What a task waits for, and the answers. In the chat, the message box is already below it. */
export function Waiting({ task, isInChat = false }: { task: Task; isInChat?: boolean }) {
  if (!waitsForPerson(task)) return null;
  if (task.approval) return <Review key={task.id} task={task} approval={task.approval} />;
  return <Stopped key={task.id} task={task} isInChat={isInChat} />;
}
