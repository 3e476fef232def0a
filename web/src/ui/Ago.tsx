import { useEffect, useReducer } from "react";
import { ago } from "../text/format";

const TICK_MS = 30_000;

export function Ago({ at, className }: { at: string; className?: string }) {
  const [, tick] = useReducer((ticks: number) => ticks + 1, 0);
  useEffect(() => {
    const timer = setInterval(tick, TICK_MS);
    return () => clearInterval(timer);
  }, []);
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()} className={className}>
      {ago(at, Date.now())}
    </time>
  );
}
