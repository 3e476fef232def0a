import { navigate } from "wouter/use-browser-location";
import { nameOf, type Task } from "../../api/types";
import { liveTasks, onLiveTasks } from "../../api/useLiveTasks";
import { STATUSES } from "../../ui/StatusBadge";

/** The same for as long as one wait lasts. A pause is a person's own doing, so it is not among them. */
function waitsNow(): Map<string, Task> {
  const asking = [...liveTasks().tasks.values()].filter(({ status }) => status.startsWith("NEEDS_"));
  return new Map(asking.map((task) => [`${task.id} ${task.status} ${task.turns}`, task]));
}

function show(task: Task): Notification | undefined {
  const path = `/ui/tasks/${task.id}`;
  if (document.hasFocus() && location.pathname === path) return undefined;
  try {
    const notification = new Notification(`${STATUSES[task.status].label}: ${nameOf(task)}`, {
      body: task.reason?.slice(0, 300),
      tag: `${task.id} ${task.version}`,
    });
    notification.onclick = () => {
      focus();
      navigate(path);
      notification.close();
    };
    return notification;
  } catch {
    return undefined; // Phones allow them only to a service worker.
  }
}

function watch(): () => void {
  const shown = new Map<string, Notification | undefined>();
  let isNews = false; // What already waits when this starts is not.
  const look = () => {
    const waits = waitsNow();
    for (const [wait, notification] of shown) {
      if (waits.has(wait)) continue;
      notification?.close();
      shown.delete(wait);
    }
    for (const [wait, task] of waits) if (!shown.has(wait)) shown.set(wait, isNews ? show(task) : undefined);
    isNews = liveTasks().isListed;
  };
  look();
  return onLiveTasks(look);
}

/** Of all open tabs, only the one that holds the lock notifies. When it closes, the next takes over. */
export function notifyOfWaits(): () => void {
  const stopping = new AbortController();
  const { signal } = stopping;
  const lead = async () => {
    if (signal.aborted) return;
    const stop = watch();
    await new Promise((resolve) => signal.addEventListener("abort", resolve));
    stop();
  };
  navigator.locks.request("deskhand.notifying", { signal }, lead).catch((error) => {
    if (!signal.aborted) throw error;
  });
  return () => stopping.abort();
}
