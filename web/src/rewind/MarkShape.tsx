import styles from "./MarkShape.module.css";
import type { Mark } from "./moments";

export const MARK_NAMES = { step: "Step", verdict: "Verdict", error: "Error", person: "A person" } as const;

/** Each kind has a shape of its own, as well as a colour. */
export function MarkShape({ mark, left }: { mark: Mark | null; left?: string }) {
  return <i className={styles.shape} data-mark={mark} style={{ left }} />;
}
