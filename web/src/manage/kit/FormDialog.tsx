import { type FormEvent, type ReactNode, useEffect, useRef } from "react";
import { Button } from "../../ui/Button";
import { Dialog, DialogActions } from "../../ui/Dialog";
import { Fields } from "../../ui/Form";
import { Problem } from "../../ui/States";
import styles from "./kit.module.css";

type Props = {
  title: string;
  action: string;
  form: { submit: () => void; isSaving: boolean; error: Error | null; unplaced: () => Error | null };
  onClose: () => void;
  wide?: boolean;
  children: ReactNode;
};

export function FormDialog({ title, action, form, onClose, wide, children }: Props) {
  const element = useRef<HTMLFormElement>(null);
  useEffect(() => {
    const wrong = form.error && element.current?.querySelector<HTMLElement>("[aria-invalid]");
    wrong?.closest("details")?.setAttribute("open", "");
    wrong?.focus();
  }, [form.error]);
  const submit = (event: FormEvent) => {
    event.preventDefault();
    form.submit();
  };
  return (
    <Dialog title={title} onClose={onClose} wide={wide}>
      <form ref={element} className={styles.form} onSubmit={submit}>
        <Fields>
          {children}
          <Problem error={form.unplaced()} />
        </Fields>
        <DialogActions>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" look="primary" aria-disabled={form.isSaving}>
            {action}
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
