import { useEffect, useState } from "react";
import { listen } from "./socket";
import type { Logged, Schemas, Task, TaskEvent } from "./types";

type Message =
  | { type: "events"; items: Schemas["EventView"][]; task: Task }
  | { type: "words"; role: string; built_from: number; is_whole: boolean; text: string; thinking: string }
  | { type: "gone" };

/** What a model has said so far of a reply that is not yet in the log. */
export type Words = { role: string; builtFrom: number; text: string; thinking: string };

export type TaskLog = {
  /** Null until the whole log has arrived. */
  task: Task | null;
  /** Event number N is at index N - 1. */
  events: readonly Logged[];
  words: Words | null;
  gone: boolean;
};

const EMPTY: TaskLog = { task: null, events: [], words: null, gone: false };
const ENDS_A_CALL = new Set(["model_replied", "model_call_failed", "model_call_aborted"]);

function hear(log: TaskLog, message: Message): TaskLog {
  switch (message.type) {
    case "events": {
      const fresh = message.items
        .filter((item) => item.version > log.events.length)
        .map(({ version, at, actor, type, data }) => ({
          version,
          at,
          actor,
          event: { ...data, type } as TaskEvent,
        }));
      const events = fresh.length ? log.events.concat(fresh) : log.events;
      const task = message.task.version <= events.length ? message.task : log.task;
      const words = fresh.some(({ event }) => ENDS_A_CALL.has(event.type)) ? null : log.words;
      return { task, events, words, gone: false };
    }
    case "words": {
      const { role, built_from: builtFrom } = message;
      if (log.events.slice(builtFrom).some(({ event }) => ENDS_A_CALL.has(event.type))) return log;
      const before = message.is_whole ? { text: "", thinking: "" } : log.words;
      if (!before) return log;
      const [text, thinking] = [before.text + message.text, before.thinking + message.thinking];
      return { ...log, words: { role, builtFrom, text, thinking } };
    }
    case "gone":
      return { ...EMPTY, gone: true };
  }
}

/** A task and all of its events, kept current. After any break it goes on from the last version. */
export function useTaskLog(id: string): TaskLog {
  const [held, setHeld] = useState({ id, log: EMPTY });
  useEffect(() => {
    let log = EMPTY;
    const stop = listen<Message>({
      path: () => `/ui/live/tasks/${encodeURIComponent(id)}?after=${log.events.length}`,
      onMessage: (message) => {
        log = hear(log, message);
        setHeld({ id, log });
        if (log.gone) stop();
      },
    });
    return stop;
  }, [id]);
  return held.id === id ? held.log : EMPTY;
}
