import { useState } from "react";
import { blobUrl } from "../api/http";
import type { Call } from "../api/types";
import { pointOf } from "../text/calls";
import styles from "./Screen.module.css";
import type { Moment } from "./timeline";

type Point = [x: number, y: number];

const SCROLLS: Record<string, Point> = { up: [0, -90], down: [0, 90], left: [-90, 0], right: [90, 0] };

/** The screen as it was, with the place of an input marked. */
export function Screen({ id, moment: { event, screenshot } }: { id: string; moment: Moment }) {
  const [broken, setBroken] = useState<string>();
  if (!screenshot) return null;
  const input = event.type === "action_finished" && event.result.before ? event : null;
  const { width, height } = screenshot;
  const source = blobUrl(id, input?.result.before ?? screenshot.blob);
  const caption = input ? "The screen just before this action" : "The newest screenshot at this moment";
  return (
    <figure className={styles.screen}>
      <div style={{ aspectRatio: `${width} / ${height}` }}>
        {broken === source ? (
          <p>This screenshot could not be loaded.</p>
        ) : (
          <img src={source} alt="The desktop" onError={() => setBroken(source)} />
        )}
        {input && <Pointer call={input.call} viewBox={`0 0 ${width} ${height}`} />}
      </div>
      <figcaption>{caption}</figcaption>
    </figure>
  );
}

function Pointer({ call: { input }, viewBox }: { call: Call; viewBox: string }) {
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
    <svg viewBox={viewBox} role="img" aria-label={`${label} ${at.join(", ")}`}>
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
