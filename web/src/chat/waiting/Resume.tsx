import { useMutation } from "@tanstack/react-query";
import type { FormEvent, ReactNode } from "react";
import { api } from "../../api/http";
import type { Schemas, Task } from "../../api/types";
import { Button } from "../../ui/Button";
import { Problem } from "../../ui/States";
import { at } from "../commands";
import { spentLimitsOf } from "../limits";
import styles from "./Waiting.module.css";

type Props = { task: Task; look: "primary" | "plain"; children: ReactNode };

/** Resumes or hands back, with a field for each limit that has to be raised first. `children` are other answers. */
export function Resume({ task, look, children }: Props) {
  const spent = spentLimitsOf(task);
  const resuming = useMutation({
    mutationFn: (budget: Schemas["BudgetBody"]) =>
      api.POST("/api/v1/tasks/{id}/resume", { ...at(task), body: { budget } }),
  });
  const submit = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    const typed = new FormData(event.currentTarget);
    resuming.mutate(
      Object.fromEntries(spent.map(({ field, scale }) => [field, Number(typed.get(field)) * scale])),
    );
  };
  const goOn = task.control === "person" ? "Hand back" : "Resume";
  return (
    <form className={styles.stack} onSubmit={submit}>
      {spent.map(({ field, label, unit, scale, step, used, most, show }) => (
        <div key={`${field} ${most}`} className={styles.limit}>
          <p>
            {label}: it has used <b>{show(used)}</b> of {show(most)}.
          </p>
          <label>
            Raise to
            <input
              name={field}
              type="number"
              inputMode="decimal"
              required
              min={step === "1" ? used + 1 : used / scale}
              step={step}
              defaultValue={Math.ceil(Math.max(2 * most, 1.5 * used) / scale)}
            />
            {unit.toLowerCase()}
          </label>
        </div>
      ))}
      <Problem error={resuming.error} />
      <div className={styles.answers}>
        {look === "plain" && children}
        <Button type="submit" look={look} disabled={resuming.isPending}>
          {spent.length ? `Raise and ${goOn.toLowerCase()}` : goOn}
        </Button>
        {look === "primary" && children}
      </div>
    </form>
  );
}
