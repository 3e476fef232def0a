import { Children, type ReactNode, useId } from "react";
import styles from "./Section.module.css";

type Props = { title: string; about?: ReactNode; action?: ReactNode; children: ReactNode };

/** A titled part of a page. */
export function Section({ title, about, action, children }: Props) {
  const heading = useId();
  return (
    <section aria-labelledby={heading} className={styles.section}>
      <header>
        <div>
          <h2 id={heading}>{title}</h2>
          {about && <p>{about}</p>}
        </div>
        {action}
      </header>
      {children}
    </section>
  );
}

/** A framed list of `li`s, or what to say when there are none. */
export function Rows({ label, none, children }: { label: string; none: ReactNode; children?: ReactNode }) {
  if (!Children.toArray(children).length) return <p className={styles.none}>{none}</p>;
  return (
    <ul aria-label={label} className={styles.rows}>
      {children}
    </ul>
  );
}
