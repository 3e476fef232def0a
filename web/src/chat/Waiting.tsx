import { type Task, waitsForPerson } from "../api/types";
import { Review } from "./waiting/Review";
import { Stopped } from "./waiting/Stopped";

/** `place` is its number in a list, where it moves under the pointer when an earlier one is answered. */
type Props = { task: Task; isInChat?: boolean; place?: number };

/** What a task waits for, and the answers. In the chat, the message box is already below it. */
export function Waiting({ task, isInChat = false, place }: Props) {
  if (!waitsForPerson(task)) return null;
  if (task.approval) return <Review key={task.id} task={task} approval={task.approval} place={place} />;
  return <Stopped key={task.id} task={task} isInChat={isInChat} />;
}
