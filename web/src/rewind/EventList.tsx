import { type KeyboardEvent, useEffect, useId, useRef } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { tellEvent } from "../text/telling";
import styles from "./EventList.module.css";
import { MarkShape } from "./MarkShape";
import { clock, type Moment } from "./moments";

const ROW_PX = 36;
const PAGE = 15;

type Props = {
  timeline: Moment[];
  version: number;
  onChange: (version: number) => void;
  onPick: (version: number) => void;
};

export function EventList({ timeline, version, onChange, onPick }: Props) {
  const list = useRef<VirtualizerHandle>(null);
  const id = useId();
  useEffect(() => {
    list.current?.scrollToIndex(version - 1, { align: "nearest" });
  }, [version]);
  const move = (event: KeyboardEvent) => {
    const all = timeline.length;
    const by = { ArrowUp: -1, ArrowDown: 1, PageUp: -PAGE, PageDown: PAGE, Home: -all, End: all }[event.key];
    if (event.key === "Enter") onPick(version);
    if (by === undefined) return;
    event.preventDefault();
    onChange(version + by);
  };
  return (
    <div
      role="listbox"
      aria-label="Events"
      aria-activedescendant={`${id}${version}`}
      tabIndex={0}
      className={styles.list}
      onKeyDown={move}
    >
      <Virtualizer ref={list} data={timeline} itemSize={ROW_PX} keepMounted={[version - 1]}>
        {(moment) => (
          // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the list has the focus and the keys
          <div
            key={moment.version}
            id={`${id}${moment.version}`}
            role="option"
            aria-selected={moment.version === version}
            aria-posinset={moment.version}
            aria-setsize={timeline.length}
            data-ahead={moment.version > version}
            className={styles.row}
            onClick={() => onPick(moment.version)}
          >
            <time>{clock(moment.elapsedS)}</time>
            <MarkShape mark={moment.mark} />
            <span>{tellEvent(moment.event, moment.who)}</span>
          </div>
        )}
      </Virtualizer>
    </div>
  );
}
