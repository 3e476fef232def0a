import { useCallback, useMemo, useSyncExternalStore } from "react";

const listeners = new Set<() => void>();
const unsaved = new Map<string, string | null>(); // What the browser had no room, or no leave, to keep.

function subscribe(listener: () => void) {
  listeners.add(listener);
  addEventListener("storage", listener);
  return () => {
    listeners.delete(listener);
    removeEventListener("storage", listener);
  };
}

function read(key: string): string | null {
  try {
    return unsaved.has(key) ? (unsaved.get(key) ?? null) : localStorage.getItem(key);
  } catch {
    return null;
  }
}

function write(key: string, text: string | null) {
  try {
    if (text === null) localStorage.removeItem(key);
    else localStorage.setItem(key, text);
    unsaved.delete(key);
  } catch {
    unsaved.set(key, text);
  }
  for (const listener of listeners) listener();
}

function parse<Value>(text: string, fallback: string): Value {
  try {
    return JSON.parse(text);
  } catch {
    return JSON.parse(fallback);
  }
}

/** State that this browser remembers. Everything that uses one name shares one value. */
export function useStored<Value>(name: string, initial: Value): [Value, (value: Value) => void] {
  const key = `deskhand.${name}`;
  const fallback = JSON.stringify(initial);
  const text = useSyncExternalStore(subscribe, () => read(key)) ?? fallback;
  const set = useCallback(
    (value: Value) => write(key, JSON.stringify(value) === fallback ? null : JSON.stringify(value)),
    [key, fallback],
  );
  return [useMemo(() => parse<Value>(text, fallback), [text, fallback]), set];
}
