import { type ComponentProps, type ReactNode, useId } from "react";
import { Field } from "./Field";
import styles from "./Form.module.css";

/** Fields, one under another. With `row`, side by side as far as they fit. */
export function Fields({ row, children }: { row?: boolean; children: ReactNode }) {
  return <div className={row ? styles.row : styles.column}>{children}</div>;
}

type Labelled<Value> = { label: string; hint?: ReactNode; value: Value; onChange: (value: Value) => void };
type Rest<Tag extends "input" | "select" | "textarea"> = Omit<ComponentProps<Tag>, "value" | "onChange">;

export function TextField({ label, hint, onChange, ...rest }: Labelled<string> & Rest<"input">) {
  return (
    <Field label={label} hint={hint}>
      {(ties) => (
        <input {...ties} autoComplete="off" {...rest} onChange={({ target }) => onChange(target.value)} />
      )}
    </Field>
  );
}

export function FileField({
  label,
  hint,
  value: _,
  onChange,
  ...rest
}: Labelled<File | null> & Rest<"input">) {
  return (
    <Field label={label} hint={hint}>
      {(ties) => (
        <input
          {...ties}
          type="file"
          className={styles.file}
          {...rest}
          onChange={({ target }) => onChange(target.files?.[0] ?? null)}
        />
      )}
    </Field>
  );
}

/** It grows with its text. */
export function LongTextField({ label, hint, onChange, ...rest }: Labelled<string> & Rest<"textarea">) {
  return (
    <Field label={label} hint={hint}>
      {(ties) => (
        <textarea
          {...ties}
          className={styles.long}
          {...rest}
          onChange={({ target }) => onChange(target.value)}
        />
      )}
    </Field>
  );
}

type Options = { options: readonly (readonly [value: string, label: string])[] };

export function SelectField({
  label,
  hint,
  options,
  onChange,
  ...rest
}: Labelled<string> & Options & Rest<"select">) {
  return (
    <Field label={label} hint={hint}>
      {(ties) => (
        <select {...ties} {...rest} onChange={({ target }) => onChange(target.value)}>
          {options.map(([value, text]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function CheckField({
  label,
  hint,
  value,
  onChange,
  disabled,
}: Labelled<boolean> & { disabled?: boolean }) {
  const id = useId();
  return (
    <div className={styles.check}>
      <input
        id={id}
        type="checkbox"
        checked={value}
        disabled={disabled}
        aria-describedby={hint ? `${id}-hint` : undefined}
        onChange={({ target }) => onChange(target.checked)}
      />
      <label htmlFor={id}>{label}</label>
      {hint && <p id={`${id}-hint`}>{hint}</p>}
    </div>
  );
}
