import { useSyncExternalStore } from "react";

function whetherBelow(pixels: number) {
  const query = matchMedia(`(width < ${pixels}px)`);
  const subscribe = (listener: () => void) => {
    query.addEventListener("change", listener);
    return () => query.removeEventListener("change", listener);
  };
  return () => useSyncExternalStore(subscribe, () => query.matches);
}

/** On a phone, one panel shows at a time. */
export const useNarrow = whetherBelow(720);

/** On a tablet too, a task's controls and panels leave no room for the sidebar. */
export const useCramped = whetherBelow(1024);
