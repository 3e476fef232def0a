import { useRef } from "react";
import type { Logged } from "../../api/types";
import { fold } from "./fold";
import { EMPTY_FEED, type Feed } from "./state";

/** Folds only the events that it has not seen. */
export function useFeed(events: readonly Logged[], viewer: string): Feed {
  const folded = useRef(EMPTY_FEED);
  const goesOn = folded.current.version <= events.length && folded.current.viewer === viewer;
  const from = goesOn ? folded.current : { ...EMPTY_FEED, viewer };
  folded.current = events.slice(from.version).reduce(fold, from);
  return folded.current;
}
