import { useMemo, useState } from "react";
import type { Logged } from "../api/types";
import { TabBar } from "../ui/TabBar";
import { useNarrow } from "../ui/useNarrow";
import { EventList } from "./EventList";
import { MomentView } from "./MomentView";
import { type Moment, timelineOf } from "./moments";
import styles from "./RewindPage.module.css";
import { Scrubber } from "./Scrubber";
import { type Source, SourceContext } from "./source";

const TABS = [{ name: "This moment" }, { name: "All events" }] as const;

type Props = {
  source: Source;
  events: readonly Logged[];
  viewer: string;
  version: number;
  go: (version: number) => void;
};

export function Timeline({ source, events, viewer, version, go }: Props) {
  const timeline = useMemo(() => timelineOf(events, viewer), [events, viewer]);
  const isNarrow = useNarrow();
  const [tab, setTab] = useState<(typeof TABS)[number]["name"]>("This moment");
  const pick = (picked: number) => {
    go(picked);
    setTab("This moment");
  };
  return (
    <SourceContext value={source}>
      <Scrubber timeline={timeline} version={version} onChange={go} />
      {isNarrow && <TabBar label="Rewind" tabs={TABS} chosen={tab} onChoose={setTab} />}
      <div className={styles.body}>
        {(!isNarrow || tab === "All events") && (
          <EventList timeline={timeline} version={version} onChange={go} onPick={pick} />
        )}
        {(!isNarrow || tab === "This moment") && <MomentView moment={timeline[version - 1] as Moment} />}
      </div>
    </SourceContext>
  );
}
