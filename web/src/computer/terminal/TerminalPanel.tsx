import { SquareTerminal } from "lucide-react";
import { lazy, Suspense } from "react";
import { Loading } from "../../ui/States";
import panels from "../panels.module.css";
import type { Source } from "./Output";
import styles from "./Terminal.module.css";

const Output = lazy(() => import("./Output"));

export function TerminalPanel(source: Source) {
  const isFromLog =
    source.liveSince === null && source.events.some(({ event }) => event.type === "computer_opened");
  return (
    <section aria-label="Terminal" className={panels.column}>
      <div className={styles.heading}>
        <SquareTerminal aria-hidden />
        <h2>Terminal</h2>
        <p>{isFromLog ? "From the log" : "Read-only"}</p>
        <span>
          <code>$</code> command
        </span>
        <span>
          <code className={styles.stderr}>!</code> stderr
        </span>
      </div>
      <div className={styles.stage}>
        <Suspense fallback={<Loading what="the terminal" />}>
          <Output key={source.of} {...source} />
        </Suspense>
      </div>
    </section>
  );
}
