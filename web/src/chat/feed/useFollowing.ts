import { useCallback, useLayoutEffect, useRef, useState } from "react";

const NEAR_PX = 24;
const GESTURE_MS = 400;
const GESTURES = ["wheel", "touchmove", "keydown"];

/** Keeps a scroller at its end as its content grows, until the reader scrolls up. */
export function useFollowing() {
  const scroller = useRef<HTMLDivElement>(null);
  const follows = useRef(true);
  const [isAway, setAway] = useState(false);

  const letGo = useCallback(() => {
    follows.current = false;
  }, []);
  const follow = useCallback(() => {
    follows.current = true;
    setAway(false);
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, []);

  useLayoutEffect(() => {
    const element = scroller.current as HTMLDivElement;
    let last = { top: 0, height: 0 };
    let gestureAt = -GESTURE_MS;
    const look = () => {
      const { scrollTop: top, scrollHeight: height, clientHeight } = element;
      if (clientHeight === 0) return; // Hidden behind another panel.
      const left = height - top - clientHeight;
      // The list also moves by itself, when rows turn out to have another height than it guessed.
      const byReader = height === last.height || performance.now() - gestureAt < GESTURE_MS;
      if (top < last.top && left > 1) follows.current &&= !byReader;
      else if (left < NEAR_PX) follows.current = true;
      if (follows.current && height !== last.height) element.scrollTop = height;
      last = { top: element.scrollTop, height };
      setAway(!follows.current && left >= NEAR_PX);
    };
    const sizes = new ResizeObserver(() => {
      look();
      if (follows.current) element.scrollTop = element.scrollHeight;
    });
    sizes.observe(element);
    sizes.observe(element.firstElementChild as Element);
    const listening = new AbortController();
    const options = { passive: true, signal: listening.signal };
    const noteGesture = () => {
      gestureAt = performance.now();
    };
    element.addEventListener("scroll", look, options);
    for (const gesture of GESTURES) element.addEventListener(gesture, noteGesture, options);
    return () => {
      sizes.disconnect();
      listening.abort();
    };
  }, []);

  return { scroller, isAway, follow, letGo };
}
