import { type ReactNode, useId } from "react";
import styles from "./Field.module.css";

type Props = {
  label: string;
  hint?: ReactNode;
  /** Given what ties the control to its label and hint. */
  children: (ties: { id: string; "aria-describedby"?: string }) => ReactNode;
};

export function Field({ label, hint, children }: Props) {
  const id = useId();
  return (
    <div className={styles.field}>
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && <p id={`${id}-hint`}>{hint}</p>}
    </div>
  );
}
