import { Paperclip } from "lucide-react";
import { blobUrl } from "../../api/http";
import { breakable } from "../../text/breakable";
import { saveAs } from "../files/saveAs";
import { useShared, useUnfolded } from "./FeedContext";
import styles from "./Row.module.css";
import type { RowOf } from "./rows";

const LONG_CHARS = 1200;
const LONG_LINES = 16;

export function PersonRow({ row: { key, text, files, who, caption } }: { row: RowOf<"person"> }) {
  const { taskId } = useShared();
  const [isWhole, toggle] = useUnfolded(key);
  const whole = text.trim();
  const start = whole.slice(0, LONG_CHARS).split("\n", LONG_LINES).join("\n");
  return (
    <div className={styles.person}>
      <p className={who === "You" ? "visually-hidden" : styles.caption}>{who}</p>
      <div className={styles.bubble}>
        <p className={styles.asWritten} dir="auto">
          {isWhole || start === whole ? breakable(whole) : `${start}…`}
        </p>
        {start !== whole && (
          <button type="button" aria-expanded={isWhole} onClick={toggle}>
            {isWhole ? "Show less" : "Show all"}
          </button>
        )}
      </div>
      {files.length > 0 && (
        <ul className={styles.attached} aria-label="Attached files">
          {files.map(({ name, blob }) => (
            <li key={name}>
              <a href={blobUrl(taskId, blob)} download={name} onClick={saveAs}>
                <Paperclip aria-hidden />
                <span>{name}</span>
              </a>
            </li>
          ))}
        </ul>
      )}
      {caption && <p className={styles.caption}>{caption}</p>}
    </div>
  );
}
