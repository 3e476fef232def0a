import type { ReactNode } from "react";
import styles from "./PageBody.module.css";

/** What scrolls below a page's header, in a centred column. */
export function PageBody({ wide, children }: { wide?: boolean; children: ReactNode }) {
  return (
    <div className={styles.body}>
      <div data-wide={wide}>{children}</div>
    </div>
  );
}
