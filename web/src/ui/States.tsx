import { CircleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./Button";
import styles from "./States.module.css";

/** Fills its panel with why there is nothing to show, and what to do about it. */
export function Empty({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
}) {
  return (
    <div className={styles.empty}>
      <Icon aria-hidden />
      <p className={styles.title}>{title}</p>
      {children}
    </div>
  );
}

/** It fades in late, so that a quick load shows no flash. */
export function Loading({ what }: { what: string }) {
  return (
    <div className={`${styles.empty} ${styles.loading}`} role="status">
      Loading {what}…
    </div>
  );
}

/** The server puts commands and names between backticks. */
export const withCode = (text: string): ReactNode[] =>
  text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));

export function Problem({ error, onRetry }: { error: Error | null; onRetry?: () => void }) {
  if (!error) return null;
  return (
    <div className={styles.problem} role="alert">
      <CircleAlert aria-hidden />
      <p>{withCode(error.message)}</p>
      {onRetry && <Button onClick={onRetry}>Try again</Button>}
    </div>
  );
}
