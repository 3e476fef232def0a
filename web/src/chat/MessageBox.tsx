import { useMutation } from "@tanstack/react-query";
import { ArrowUp } from "lucide-react";
import { type FormEvent, useId } from "react";
import { api } from "../api/http";
import { hasEnded, type Task, waitsForPerson } from "../api/types";
import { IconButton } from "../ui/Button";
import { Problem } from "../ui/States";
import { useStored } from "../ui/useStored";
import styles from "./Box.module.css";
import { newKey } from "./commands";
import { GrowingText, lengthProblem } from "./GrowingText";
import { spentLimitsOf } from "./limits";

const EMPTY = { text: "", key: "" };

function purposeOf(task: Task): [placeholder: string, effect: string] {
  if (hasEnded(task)) return ["Ask a follow-up", "The task goes on, with its files and history."];
  if (task.status === "NEEDS_REVIEW") return ["Ask for a change", "A message rejects what waits for review."];
  if (task.status === "NEEDS_HELP" && task.control === "agent" && spentLimitsOf(task).length === 0)
    return ["Answer the agent", "Your answer resumes the task."];
  if (waitsForPerson(task)) return ["Leave a message", "The agent hears it when you resume."];
  return ["Steer the agent", "It hears you with its next turn."];
}

export function MessageBox({ task, onSent }: { task: Task; onSent?: () => void }) {
  // The key stays with the text, so that sending it again, even after a reload, is heard once.
  const [draft, setDraft] = useStored(`message.${task.id}`, EMPTY);
  const effectId = useId();
  const sending = useMutation({
    mutationFn: ({ text, key }: typeof draft) =>
      api.POST("/api/v1/tasks/{id}/messages", {
        params: { path: { id: task.id }, header: { "Idempotency-Key": key } },
        body: { text },
      }),
    onSuccess: () => {
      setDraft(EMPTY);
      onSent?.();
    },
  });
  const [placeholder, effect] = purposeOf(task);
  const tooLong = lengthProblem(draft.text);
  const canSend = draft.text.trim() !== "" && !tooLong && !sending.isPending;
  const submit = (event: FormEvent) => {
    event.preventDefault();
    if (canSend) sending.mutate(draft);
  };
  return (
    <form className={styles.form} onSubmit={submit}>
      <Problem error={tooLong ?? sending.error} />
      <div className={styles.box}>
        <GrowingText
          aria-label="Message"
          aria-describedby={effectId}
          placeholder={placeholder}
          value={draft.text}
          readOnly={sending.isPending}
          onChange={({ target }) => setDraft(target.value ? { text: target.value, key: newKey() } : EMPTY)}
        />
        <div className={styles.bar}>
          <p id={effectId}>{effect}</p>
          <IconButton type="submit" look="primary" icon={ArrowUp} label="Send" disabled={!canSend} />
        </div>
      </div>
    </form>
  );
}
