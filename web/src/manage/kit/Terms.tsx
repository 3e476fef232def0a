import type { ReactNode } from "react";
import styles from "./kit.module.css";

export function Terms({ of }: { of: [term: ReactNode, meaning: ReactNode][] }) {
  return (
    <dl className={styles.terms}>
      {of.map(([term, meaning], index) => (
        <div key={index}>
          <dt>{term}</dt>
          <dd>{meaning}</dd>
        </div>
      ))}
    </dl>
  );
}
