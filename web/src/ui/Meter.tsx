import styles from "./Meter.module.css";

/** A thin bar beside figures that say the same, so it is hidden from screen readers. */
export function Meter({ value, max, warns }: { value: number; max: number; warns?: boolean }) {
  const part = max > 0 ? Math.min(value / max, 1) : 0;
  return (
    <span className={styles.meter} data-warns={warns} aria-hidden>
      <span style={{ width: `${part * 100}%`, minWidth: part ? 4 : 0 }} />
    </span>
  );
}
