import { Circle, CircleDot } from "lucide-react";
import type { EventOf, Status, Task } from "../api/types";
import { VERDICTS } from "../text/telling";
import { StatusIcon } from "../ui/StatusBadge";
import styles from "./Plan.module.css";

/** The latest verdict on each step, by the step's number. */
export type Verdicts = Readonly<Record<number, EventOf<"step_judged">>>;

export function StepIcon({ step, task }: { step: Status; task: Pick<Task, "status"> }) {
  if (step === "PENDING") return <Circle role="img" aria-label="To do" aria-hidden={false} />;
  if (step === "IN_PROGRESS" && task.status !== "IN_PROGRESS")
    return <CircleDot role="img" aria-label="Current" aria-hidden={false} />;
  return <StatusIcon status={step} />;
}

export function Plan({ task, verdicts = {} }: { task: Pick<Task, "status" | "plan">; verdicts?: Verdicts }) {
  return (
    <ol className={styles.plan} aria-label="Plan">
      {task.plan.map(({ goal, check, status }, number) => {
        const judged = verdicts[number];
        return (
          <li key={number} aria-current={status === "IN_PROGRESS" ? "step" : undefined}>
            <StepIcon step={status} task={task} />
            <div>
              <p className={styles.goal}>{goal}</p>
              {judged?.verdict !== "success" && <p className={styles.detail}>Done when: {check}</p>}
              {judged && (
                <p className={styles.detail}>
                  {judged.verdict === "success" ? "Checked" : `It ${VERDICTS[judged.verdict]}`}:{" "}
                  {judged.reason}
                </p>
              )}
            </div>
          </li>
        );
      })}
    </ol>
  );
}
