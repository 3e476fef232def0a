import { useSyncExternalStore } from "react";

const narrow = matchMedia("(width < 720px)");

function subscribe(listener: () => void) {
  narrow.addEventListener("change", listener);
  return () => narrow.removeEventListener("change", listener);
}

/** On a phone, one panel shows at a time. */
export const useNarrow = () => useSyncExternalStore(subscribe, () => narrow.matches);
