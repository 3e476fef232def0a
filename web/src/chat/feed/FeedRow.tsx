import { History, Lightbulb } from "lucide-react";
import { memo } from "react";
import { Link } from "wouter";
import type { Task } from "../../api/types";
import { oneLine } from "../../text/calls";
import { Markdown } from "../../text/Markdown";
import { ActionRow, type Unfinished } from "./ActionRow";
import { ChildRow } from "./ChildRow";
import { EnclosureRow } from "./EnclosureRow";
import { EndingRow } from "./EndingRow";
import { useShared } from "./FeedContext";
import { Line } from "./Line";
import { NoteRow } from "./NoteRow";
import { PersonRow } from "./PersonRow";
import styles from "./Row.module.css";
import type { Row } from "./rows";

/** Only an ending is given its `task`, so that other rows do not render at each change of it. */
type Props = { row: Row; task?: Task; unfinished?: Unfinished; isLatestEnding: boolean };

function Body({ row, task, unfinished, isLatestEnding }: Props) {
  switch (row.kind) {
    case "person":
      return <PersonRow row={row} />;
    case "words":
      return <Markdown text={row.text} />;
    case "thought":
      return (
        <Line id={row.key} icon={Lightbulb} label={`Thought: ${oneLine(row.text, 140).replaceAll("**", "")}`}>
          <Markdown text={row.text} />
        </Line>
      );
    case "step":
      return (
        <h2 className={styles.step}>
          <span>Step {row.number}</span> {row.goal}
        </h2>
      );
    case "action":
      return <ActionRow row={row} unfinished={unfinished} />;
    case "enclosure":
      return <EnclosureRow row={row} />;
    case "child":
      return <ChildRow row={row} />;
    case "note":
      return <NoteRow row={row} />;
    case "ending":
      return task && <EndingRow task={task} row={row} isLatest={isLatestEnding} />;
  }
}

export const FeedRow = memo(function FeedRow(props: Props) {
  const { taskId } = useShared();
  const { kind, version } = props.row;
  const label = "Rewind to this moment";
  return (
    <div className={styles.row} data-kind={kind}>
      <Body {...props} />
      <Link
        href={`/tasks/${taskId}/at/${version}`}
        className={styles.moment}
        aria-label={label}
        title={label}
      >
        <History aria-hidden />
      </Link>
    </div>
  );
});
