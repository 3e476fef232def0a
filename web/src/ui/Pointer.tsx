import type { Call } from "../api/types";
import { pointOf } from "../text/calls";
import styles from "./Pointer.module.css";

type Point = [x: number, y: number];

const SCROLLS: Record<string, Point> = { up: [0, -90], down: [0, 90], left: [-90, 0], right: [90, 0] };

/** Marks an input's place, over a screenshot of this size that fills its positioned parent. */
export function Pointer({ call: { input }, size }: { call: Call; size: Point }) {
  const at = pointOf(input.coordinate);
  if (!at) return null;
  const start = pointOf(input.start_coordinate);
  const scroll = SCROLLS[`${input.scroll_direction}`];
  const from = start ?? at;
  const to: Point | null = start ? at : scroll ? [at[0] + scroll[0], at[1] + scroll[1]] : null;
  const label = start
    ? `Drag from ${start.join(", ")} to`
    : scroll
      ? `Scroll ${input.scroll_direction} at`
      : "Pointer at";
  const shapes = (
    <>
      <circle cx={from[0]} cy={from[1]} r={24} />
      <circle cx={from[0]} cy={from[1]} r={2} />
      {to && <path d={arrow(from, to)} />}
    </>
  );
  return (
    <svg
      className={styles.pointer}
      viewBox={`0 0 ${size.join(" ")}`}
      role="img"
      aria-label={`${label} ${at.join(", ")}`}
    >
      <g className={styles.halo}>{shapes}</g>
      <g className={styles.line}>{shapes}</g>
    </svg>
  );
}

function arrow(from: Point, to: Point): string {
  const angle = Math.atan2(to[1] - from[1], to[0] - from[0]);
  const barb = (turn: number) => [to[0] - 22 * Math.cos(angle + turn), to[1] - 22 * Math.sin(angle + turn)];
  return `M${from} L${to} M${barb(0.5)} L${to} L${barb(-0.5)}`;
}
