import { useEffect, useEffectEvent } from "react";
import { useLocation } from "wouter";
import { useStored } from "../ui/useStored";

type Actions = { toggleSidebar: () => void; showKeys: () => void };
type Shortcut = { keys: string; label: string; run: (can: Actions & { go: (to: string) => void }) => void };

export const SEARCH_ID = "history-search";

function search(go: (to: string) => void) {
  if (!document.getElementById(SEARCH_ID)) go("/history");
  requestAnimationFrame(() => document.getElementById(SEARCH_ID)?.focus());
}

export const SHORTCUTS: Shortcut[] = [
  { keys: "c", label: "New task", run: ({ go }) => go("/") },
  { keys: "/", label: "Search the history", run: ({ go }) => search(go) },
  { keys: "g i", label: "Go to the inbox", run: ({ go }) => go("/inbox") },
  { keys: "g h", label: "Go to the history", run: ({ go }) => go("/history") },
  { keys: "g c", label: "Go to the computers", run: ({ go }) => go("/computers") },
  { keys: "[", label: "Show or hide the sidebar", run: ({ toggleSidebar }) => toggleSidebar() },
  { keys: "?", label: "Show these shortcuts", run: ({ showKeys }) => showKeys() },
];

const SECOND_KEY_MS = 1500;
const TAKES_KEYS =
  "input:not([type=radio], [type=checkbox]), textarea, select, [contenteditable], dialog, [role=menu], canvas, .xterm";

function isForUs(event: KeyboardEvent): boolean {
  // Many keyboards need AltGr or Option for "[", and Windows reports AltGr as Ctrl and Alt.
  const isChord = event.metaKey || (event.ctrlKey && !event.altKey) || (event.altKey && /\w/.test(event.key));
  if (isChord || event.defaultPrevented || event.repeat || event.isComposing) return false;
  // Keys meant for a desktop that has lost the focus must not open the composer and fill it with a password.
  if (document.fullscreenElement || document.querySelector("[data-driver=you]")) return false;
  return !(event.target instanceof Element && event.target.closest(TAKES_KEYS));
}

/** Single keys get in the way of speech input, so they can be turned off. */
export const useShortcutsOn = () => useStored("shortcuts", true);

export function useShortcuts(actions: Actions) {
  const [, go] = useLocation();
  const [isOn] = useShortcutsOn();
  const run = useEffectEvent((shortcut: Shortcut) => shortcut.run({ ...actions, go }));
  useEffect(() => {
    if (!isOn) return;
    let leadAt = Number.NEGATIVE_INFINITY;
    const onKey = (event: KeyboardEvent) => {
      if (!isForUs(event)) return;
      const keys = event.timeStamp - leadAt < SECOND_KEY_MS ? `g ${event.key}` : event.key;
      leadAt = event.key === "g" ? event.timeStamp : Number.NEGATIVE_INFINITY;
      const shortcut = SHORTCUTS.find((each) => each.keys === keys);
      if (!shortcut) return;
      event.preventDefault();
      run(shortcut);
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [isOn]);
}
