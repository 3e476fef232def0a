import { ChevronDown, ListChecks } from "lucide-react";
import type { Task } from "../api/types";
import { plural } from "../text/format";
import { Meter } from "../ui/Meter";
import { useStored } from "../ui/useStored";
import styles from "./Chat.module.css";
import { Plan, type Verdicts } from "./Plan";

export function PinnedPlan({ task, verdicts }: { task: Task; verdicts: Verdicts }) {
  const [isOpen, setOpen] = useStored("plan-open", false);
  const { plan } = task;
  if (plan.length === 0) return null;
  const done = plan.filter((step) => step.status === "COMPLETED").length;
  return (
    <div className={styles.pinned}>
      <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <ListChecks aria-hidden />
        <b>Plan</b> <span className={styles.goal}>{plan[done]?.goal ?? `${plural(done, "step")} done`}</span>{" "}
        <span className={styles.meter}>
          <Meter value={done} max={plan.length} />
        </span>
        <span className={styles.count}>
          {done} of {plan.length}
        </span>
        <ChevronDown aria-hidden />
      </button>
      {isOpen && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
        <div className={styles.steps} tabIndex={0}>
          <Plan task={task} verdicts={verdicts} />
        </div>
      )}
    </div>
  );
}
