import { ChevronLeft, ChevronRight, Pause, Play } from "lucide-react";
import { type CSSProperties, memo, useEffect, useEffectEvent, useMemo, useState } from "react";
import { tellEvent } from "../text/telling";
import { IconButton } from "../ui/Button";
import { MARK_NAMES, MarkShape } from "./MarkShape";
import type { Mark, Moment } from "./moments";
import styles from "./Scrubber.module.css";

const PLAY_MS = 600;
const LEGEND_CHARACTERS = 30;
const PLACES = 200; // Marks of one kind that fall on one place are drawn once.

type Props = { timeline: Moment[]; version: number; onChange: (version: number) => void };

const shareOf = (version: number, last: number) => (version - 1) / Math.max(last - 1, 1);

function peopleIn(timeline: Moment[]): string {
  const theirs = timeline.filter(({ mark, actor }) => mark === "person" && /^(owner$|token:)/.test(actor));
  const names = [...new Set(theirs.map(({ who }) => who))].join(", ");
  return names.length > LEGEND_CHARACTERS ? "People" : names || MARK_NAMES.person;
}

export function Scrubber({ timeline, version, onChange }: Props) {
  const last = timeline.length;
  const { event, who } = timeline[version - 1] as Moment;
  const people = useMemo(() => peopleIn(timeline), [timeline]);
  const [isPlaying, setPlaying] = useState(false);
  const advance = useEffectEvent(() => (version < last ? onChange(version + 1) : setPlaying(false)));
  useEffect(() => {
    if (!isPlaying) return;
    const timer = setInterval(() => advance(), PLAY_MS);
    return () => clearInterval(timer);
  }, [isPlaying]);
  const togglePlay = () => {
    if (!isPlaying && version === last) onChange(1);
    setPlaying(!isPlaying);
  };
  const go = (to: number) => {
    setPlaying(false);
    onChange(to);
  };
  return (
    <div className={styles.scrubber}>
      <div className={styles.buttons}>
        <IconButton icon={ChevronLeft} label="Previous event" onClick={() => go(version - 1)} />
        <IconButton
          look="plain"
          icon={isPlaying ? Pause : Play}
          label={isPlaying ? "Stop playing" : "Play"}
          onClick={togglePlay}
        />
        <IconButton icon={ChevronRight} label="Next event" onClick={() => go(version + 1)} />
      </div>
      <div className={styles.track}>
        <Marks timeline={timeline} />
        <input
          type="range"
          aria-label="Timeline"
          aria-valuetext={`${version} of ${last}: ${tellEvent(event, who)}`}
          min={1}
          max={last}
          value={version}
          style={{ "--share": shareOf(version, last) } as CSSProperties}
          onChange={(event) => go(event.target.valueAsNumber)}
        />
      </div>
      <p className={styles.place} style={{ minWidth: `${last.toLocaleString("en").length * 2 + 3}ch` }}>
        {version.toLocaleString("en")} of {last.toLocaleString("en")}
      </p>
      <p className={styles.legend} aria-hidden>
        {Object.entries({ ...MARK_NAMES, person: people }).map(([mark, name]) => (
          <span key={mark}>
            <MarkShape mark={mark as Mark} /> {name}
          </span>
        ))}
      </p>
    </div>
  );
}

const Marks = memo(({ timeline }: { timeline: Moment[] }) => {
  const drawn = new Map<string, { mark: Mark; share: number }>();
  for (const { mark, version } of timeline) {
    const share = shareOf(version, timeline.length);
    if (mark) drawn.set(`${mark}${Math.round(share * PLACES)}`, { mark, share });
  }
  return (
    <div className={styles.marks} aria-hidden>
      {[...drawn].map(([key, { mark, share }]) => (
        <MarkShape key={key} mark={mark} left={`${share * 100}%`} />
      ))}
    </div>
  );
});
