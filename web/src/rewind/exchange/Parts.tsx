import { LongText } from "../Fields";
import styles from "./Exchange.module.css";
import type { Part } from "./reading";

export function Parts({ parts }: { parts: Part[] }) {
  return parts.map((part, place) => <OnePart key={place} part={part} />);
}

function OnePart({ part }: { part: Part }) {
  if (part.kind === "picture")
    return <img className={styles.picture} src={part.source} alt="What the model was shown" loading="lazy" />;
  return (
    <div className={styles.part} data-kind={part.kind}>
      {part.label && <p className={styles.label}>{part.label}</p>}
      {part.kind === "result" ? (
        <Parts parts={part.parts} />
      ) : (
        <LongText text={part.text} isCode={part.kind === "code"} />
      )}
    </div>
  );
}
