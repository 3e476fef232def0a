import type { ReactNode } from "react";
import styles from "./PageBody.module.css";

/** What scrolls below a page's header, in a centred column. */
export function PageBody({ wide, children }: { wide?: boolean; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <div className={styles.body} tabIndex={0}>
      <div data-wide={wide}>{children}</div>
    </div>
  );
}
