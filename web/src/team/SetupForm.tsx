import { useMutation } from "@tanstack/react-query";
import { Lock } from "lucide-react";
import type { FormEvent, ReactNode } from "react";
import { Button } from "../ui/Button";
import { Problem } from "../ui/States";
import styles from "./pages.module.css";
import { namingTasks } from "./refusals";

type Props = {
  /** What the button says for something that is not there yet. */
  creates?: string;
  /** Why the person can only read it. */
  whyNot: string | null;
  isChanged: boolean;
  save: () => Promise<unknown>;
  discard: () => void;
  children: ReactNode;
};

export function SetupForm({ creates, whyNot, isChanged, save, discard, children }: Props) {
  const saving = useMutation({ mutationFn: () => save().catch(namingTasks) });
  const submit = (event: FormEvent) => {
    event.preventDefault();
    if (!saving.isPending && (isChanged || creates)) saving.mutate();
  };
  const undo = () => {
    saving.reset();
    discard();
  };
  return (
    <form className={styles.form} onSubmit={submit}>
      {whyNot && (
        <p className={styles.note}>
          <Lock aria-hidden /> {whyNot}
        </p>
      )}
      <fieldset disabled={Boolean(whyNot)}>{children}</fieldset>
      {!whyNot && (
        <div className={styles.bar} data-stays={isChanged || Boolean(creates)}>
          <Problem error={saving.error} />
          <p aria-live="polite">{creates ? "" : isChanged ? "Not saved yet" : saving.isSuccess && "Saved"}</p>
          {isChanged && <Button onClick={undo}>Discard</Button>}
          <Button type="submit" look={isChanged || creates ? "primary" : "plain"}>
            {creates ?? "Save"}
          </Button>
        </div>
      )}
    </form>
  );
}
