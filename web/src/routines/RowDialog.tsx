import { useMutation } from "@tanstack/react-query";
import { Link } from "wouter";
import { api, blobUrl } from "../api/http";
import { Terms } from "../manage/kit/Terms";
import { MARKS } from "../text/playing";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Problem, withCode } from "../ui/States";
import { type Batch, type LedgerRow, refreshRoutines } from "./queries";
import styles from "./routines.module.css";
import { RowBadge } from "./states";

type Props = { batch: Batch; row: LedgerRow; canChange: boolean; onClose: () => void };

export function RowDialog({ batch, row, canChange, onClose }: Props) {
  const { number, state, reason, task, screenshot } = row;
  const stoppedAt = row.steps.findIndex(({ mark }) => !mark);
  const settling = useMutation({
    mutationFn: (entered: boolean) =>
      api.POST("/api/v1/batches/{id}/rows/{number}/settle", {
        params: { path: { id: batch.id, number } },
        body: { entered },
      }),
    onSuccess: () => refreshRoutines().then(onClose),
  });
  return (
    <Dialog title={`Row ${number}`} onClose={onClose} wide>
      <div className={styles.page}>
        <p>
          <RowBadge state={state} /> {withCode(reason ?? "")}{" "}
          {task && <Link href={`/tasks/${task}`}>Open its task</Link>}
        </p>
        {canChange && (state === "doubtful" || state === "refused") && (
          <div className={styles.buttons}>
            Does the application have this row?
            <Button onClick={() => settling.mutate(true)}>It is there</Button>
            <Button onClick={() => settling.mutate(false)}>It is not there</Button>
          </div>
        )}
        <Problem error={settling.error} />
        <Terms
          of={[
            ...batch.columns.map((name): [string, string] => [name, row.values[name] ?? ""]),
            ...Object.entries(row.outputs),
          ]}
        />
        {row.steps.length > 0 && (
          <ol className={styles.steps} aria-label="Steps">
            {row.steps.map(({ goal, mark }, index) => (
              <li key={index}>
                <p className={styles.goal}>{goal}</p>
                <p>{mark ? MARKS[mark] : index === stoppedAt ? "it stopped here" : "not played"}</p>
              </li>
            ))}
          </ol>
        )}
        {task && screenshot && (
          <img className={styles.screen} src={blobUrl(task, { sha256: screenshot })} alt="Its last screen" />
        )}
      </div>
    </Dialog>
  );
}
