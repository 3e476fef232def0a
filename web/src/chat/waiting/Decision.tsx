import { useMutation } from "@tanstack/react-query";
import { Check } from "lucide-react";
import { type FormEvent, type MouseEvent, useEffect, useState } from "react";
import { api } from "../../api/http";
import type { Task } from "../../api/types";
import { Button } from "../../ui/Button";
import { Problem } from "../../ui/States";
import { useStored } from "../../ui/useStored";
import { at } from "../commands";
import { GrowingText } from "../GrowingText";
import styles from "./Waiting.module.css";

const SEEN_AFTER_MS = 600; // Longer than a double click.

/** False for a moment after each change, so that a click meant for one request cannot land on the next. */
function useSeen(shown: string): boolean {
  const [seen, setSeen] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setSeen(shown), SEEN_AFTER_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  return seen === shown;
}

export function Decision({ task, place }: { task: Task; place?: number }) {
  const { version } = task;
  const [note, setNote] = useStored<string | null>(`note.${task.id}`, null);
  const answering = useMutation({
    mutationFn: (body: { version: number; note?: string }) =>
      body.note === undefined
        ? api.POST("/api/v1/tasks/{id}/approve", { ...at(task), body })
        : api.POST("/api/v1/tasks/{id}/reject", { ...at(task), body }),
    onSuccess: () => setNote(null),
  });
  const isAnswered = answering.isPending || (answering.isSuccess && answering.variables.version === version);
  const canApprove = useSeen(`${version} at ${place}`) && !isAnswered;
  const approve = (event: MouseEvent) => canApprove && event.detail < 2 && answering.mutate({ version });
  const reject = (event: FormEvent) => {
    event.preventDefault();
    if (!isAnswered) answering.mutate({ version, note: note ?? "" });
  };
  const [hasAsked, setAsked] = useState(false);
  const askWhy = () => {
    setAsked(true);
    setNote("");
  };

  if (note === null)
    return (
      <>
        <Problem error={answering.error} />
        <div className={styles.answers}>
          <Button
            look="primary"
            icon={Check}
            aria-disabled={!canApprove}
            onClick={approve}
            onKeyDown={(event) => event.repeat && event.key === "Enter" && event.preventDefault()}
          >
            Approve
          </Button>
          <Button autoFocus={hasAsked} onClick={askWhy}>
            Reject…
          </Button>
        </div>
      </>
    );
  return (
    <form className={styles.stack} onSubmit={reject}>
      <GrowingText
        autoFocus={hasAsked}
        aria-label="Note"
        placeholder="What should it do instead? (optional)"
        value={note}
        onChange={({ target }) => setNote(target.value)}
      />
      <Problem error={answering.error} />
      <div className={styles.answers}>
        <Button type="submit" look="danger" disabled={isAnswered}>
          Reject
        </Button>
        <Button onClick={() => setNote(null)}>Back</Button>
      </div>
    </form>
  );
}
