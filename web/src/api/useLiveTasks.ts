import { useSyncExternalStore } from "react";
import { api, body } from "./http";
import { queries } from "./queries";
import { listen } from "./socket";
import { hasEnded, type Task, waitsForPerson } from "./types";

type Message = { type: "ready" } | { type: "task"; task: Task } | { type: "deleted"; id: string };

export type LiveTasks = {
  /** Every task that has not ended, and the latest that have. */
  tasks: ReadonlyMap<string, Task>;
  deleted: ReadonlySet<string>;
  isListed: boolean;
  /** Null until the first connection has been made or has failed. */
  isConnected: boolean | null;
};

const OPEN = "PENDING,IN_PROGRESS,PAUSED,NEEDS_HELP,NEEDS_REVIEW";
export const ENDED = "COMPLETED,CANCELLED,FAILED";
const ENDED_LISTED = 10;
const ENDED_KEPT = 200;
const RELIST_MS = 2000;
const NOTHING: LiveTasks = { tasks: new Map(), deleted: new Set(), isListed: false, isConnected: null };

const listeners = new Set<() => void>();
let live = NOTHING;

function publish(change: Partial<LiveTasks>) {
  live = { ...live, ...change };
  for (const listener of listeners) listener();
}

export function onLiveTasks(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export const liveTasks = () => live;

/** The component renders again only when what `select` picks has changed, so it must not build objects. */
export function useLiveTasks(): LiveTasks;
export function useLiveTasks<Part>(select: (live: LiveTasks) => Part): Part;
export function useLiveTasks(select = (all: LiveTasks): unknown => all) {
  return useSyncExternalStore(onLiveTasks, () => select(live));
}

export const newer = (task: Task, other: Task | undefined) =>
  other && other.version >= task.version ? other : task;

export const lastChangedFirst = (a: Task, b: Task) => Date.parse(b.updated_at) - Date.parse(a.updated_at);

/** The one that has waited longest comes first. */
export const waitingOf = ({ tasks }: LiveTasks) =>
  [...tasks.values()].filter(waitsForPerson).sort((a, b) => lastChangedFirst(b, a));

function merged(kept: Iterable<[string, Task]>, fresh: Task[]): Map<string, Task> {
  const tasks = new Map(kept);
  for (const task of fresh) {
    if (!live.deleted.has(task.id)) tasks.set(task.id, newer(task, live.tasks.get(task.id)));
  }
  const ended = [...tasks.values()].filter(hasEnded).sort(lastChangedFirst);
  for (const { id } of ended.slice(ENDED_KEPT)) tasks.delete(id);
  return tasks;
}

/** Takes in a task that a request gave back, which the feed may not have brought yet. */
export const noteTask = (task: Task) => publish({ tasks: merged(live.tasks, [task]) });

async function listTasks(signal: AbortSignal): Promise<Task[]> {
  const list = (query: { status: string; limit: number; cursor?: string }) =>
    body(api.GET("/api/v1/tasks", { params: { query: { ...query, rows: false } }, signal }));
  const tasks: Task[] = [];
  let cursor: string | undefined;
  do {
    const page = await list({ status: OPEN, limit: 1000, cursor });
    tasks.push(...page.items);
    cursor = page.next ?? undefined;
  } while (cursor);
  return tasks.concat((await list({ status: ENDED, limit: ENDED_LISTED })).items);
}

/** Keeps the tasks current, over the page's one socket, until the returned function is called. */
export function followTasks(): () => void {
  let listing = new AbortController();
  let heard = new Set<string>(); // On this connection. Any other that is not listed has gone meanwhile.

  const catchUp = async (signal: AbortSignal) => {
    try {
      const listed = await listTasks(signal);
      if (signal.aborted) return;
      const kept = [...live.tasks].filter(([id]) => heard.has(id));
      if (live.isConnected === false) void queries.invalidateQueries();
      publish({ tasks: merged(kept, listed), isListed: true, isConnected: true });
    } catch {
      if (signal.aborted) return;
      publish({ isConnected: false });
      setTimeout(() => catchUp(signal), RELIST_MS);
    }
  };

  const hear = (message: Message) => {
    switch (message.type) {
      case "ready":
        listing.abort();
        listing = new AbortController();
        heard = new Set();
        return void catchUp(listing.signal);
      case "task":
        heard.add(message.task.id);
        return publish({ tasks: merged(live.tasks, [message.task]) });
      case "deleted": {
        const tasks = new Map(live.tasks);
        tasks.delete(message.id);
        return publish({ tasks, deleted: new Set(live.deleted).add(message.id) });
      }
    }
  };

  const hangUp = listen<Message>({
    path: () => "/ui/live/tasks",
    onMessage: hear,
    onConnected: (isConnected) => {
      if (isConnected) return;
      listing.abort();
      publish({ isConnected: false });
      // A socket does not say why it was refused. If it was for the cookie, this answers 401.
      api.GET("/ui/api/session").catch(() => {});
    },
  });
  return () => {
    hangUp();
    listing.abort();
    publish(NOTHING);
  };
}
