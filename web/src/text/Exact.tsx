import { breakable } from "./breakable";
import styles from "./Exact.module.css";

const MOST_MARKED = 500;
// All that shows as nothing, passes for a space, or moves other text. A space and a line feed are plain.
const UNSEEN = /((?:(?![ \n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])+)/u;

const codeOf = (char: string) => (char.codePointAt(0) as number).toString(16).toUpperCase().padStart(4, "0");
const spelled = (run: string) => [...run].map((char) => `<U+${codeOf(char)}>`).join("");

/** Text that can hide nothing: whole, in the order that it is stored, with unseen characters spelled out. */
export function Exact({ text }: { text: string }) {
  const parts = text.split(UNSEEN).map((part, index) => (index % 2 ? spelled(part) : part));
  return (
    <bdo dir="ltr" className={styles.exact}>
      {parts
        .slice(0, 2 * MOST_MARKED)
        .map((part, index) =>
          index % 2 ? <mark key={index}>{breakable(part)}</mark> : <span key={index}>{breakable(part)}</span>,
        )}
      {breakable(parts.slice(2 * MOST_MARKED).join(""))}
    </bdo>
  );
}
