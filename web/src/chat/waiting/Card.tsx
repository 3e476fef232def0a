import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Task } from "../../api/types";
import { moment } from "../../text/format";
import styles from "./Waiting.module.css";

type Props = { task: Task; icon: LucideIcon; title: string; children: ReactNode };

export function Card({ task, icon: Icon, title, children }: Props) {
  return (
    <article className={styles.card} aria-label={title}>
      <h2>
        <Icon aria-hidden />
        {title}
      </h2>
      <div className={styles.body}>
        {children}
        {task.computer_until && (
          <p className={styles.aside}>
            Its desktop is kept until {moment(task.computer_until)}. After that, files stay but logins do not.
          </p>
        )}
      </div>
    </article>
  );
}
