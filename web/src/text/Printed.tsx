import styles from "./Printed.module.css";

/** What a program printed, in a box that scrolls. */
export function Printed({ text }: { text: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <pre className={styles.printed} tabIndex={0}>
      {text.trimEnd()}
    </pre>
  );
}
