import { type RefObject, useSyncExternalStore } from "react";

function subscribe(listener: () => void) {
  document.addEventListener("fullscreenchange", listener);
  return () => document.removeEventListener("fullscreenchange", listener);
}

export function useFullScreen(element: RefObject<HTMLElement | null>): [boolean, () => void] {
  const isFull = useSyncExternalStore(subscribe, () => document.fullscreenElement !== null);
  const enter = async () => {
    await element.current?.requestFullscreen();
    element.current?.querySelector<HTMLElement>("canvas[tabindex='0']")?.focus();
  };
  return [isFull, () => (isFull ? document.exitFullscreen() : enter())];
}
