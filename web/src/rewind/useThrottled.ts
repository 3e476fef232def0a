import { useEffect, useRef, useState } from "react";

/** Follows `value` at most once in `everyMs`, and always ends on its last state. */
export function useThrottled<Value>(value: Value, everyMs: number): Value {
  const [held, setHeld] = useState(value);
  const changedAt = useRef(Number.NEGATIVE_INFINITY);
  useEffect(() => {
    if (held === value) return;
    const timer = setTimeout(
      () => {
        changedAt.current = performance.now();
        setHeld(value);
      },
      Math.max(changedAt.current + everyMs - performance.now(), 0),
    );
    return () => clearTimeout(timer);
  }, [held, value, everyMs]);
  return held;
}
