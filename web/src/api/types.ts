import type { components } from "./schema";

export type Schemas = components["schemas"];
export type Task = Schemas["TaskView"];
export type Status = Task["status"];
export type Call = Schemas["Call"];
export type TaskEvent = Schemas["TaskEvent"];
export type EventOf<Type extends TaskEvent["type"]> = Extract<TaskEvent, { type: Type }>;

/** An event with its place in the log. */
export type Logged<Event = TaskEvent> = { version: number; at: string; actor: string; event: Event };

export const hasEnded = (task: Task) => ["COMPLETED", "CANCELLED", "FAILED"].includes(task.status);
export const waitsForPerson = (task: Task) => ["PAUSED", "NEEDS_HELP", "NEEDS_REVIEW"].includes(task.status);
export const nameOf = (task: Task) => task.title || task.description.trim().slice(0, 200);
