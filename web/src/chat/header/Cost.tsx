import { useId } from "react";
import type { Schemas, Task } from "../../api/types";
import { count, dollars } from "../../text/format";
import { Button } from "../../ui/Button";
import { Meter } from "../../ui/Meter";
import { limitsOf } from "../limits";
import styles from "./Cost.module.css";

const ROLES = { planner: "Planning", executor: "Working", reflector: "Checking", summarizer: "Summarising" };

function Spent({ label, usage }: { label: string; usage: Schemas["Usage"] }) {
  return (
    <tr>
      <th scope="row">{label}</th>
      <td>{usage.model_calls}</td>
      <td>{count(usage.input_tokens + usage.output_tokens)}</td>
      <td>{dollars(usage.usd)}</td>
    </tr>
  );
}

export function Cost({ task }: { task: Task }) {
  const id = useId();
  const cost = dollars(task.usage.usd);
  return (
    <>
      <Button look="quiet" className={styles.cost} popoverTarget={id} aria-label={`Cost: ${cost}`}>
        {cost}
      </Button>
      <section id={id} popover="auto" className={styles.breakdown} aria-label="Cost and budget">
        {limitsOf(task).map(({ label, used, most, show }) => (
          <div key={label} className={styles.limit}>
            <span>{label}</span>
            <span>
              <b>{show(used)}</b> of {show(most)}
            </span>
            <Meter value={used} max={most} warns={used >= most} />
          </div>
        ))}
        {task.children.length > 0 && (
          <p className={styles.drawn}>
            {dollars(task.drawn_usd)} of that is spent by, or set aside for, the tasks that it handed over.
          </p>
        )}
        <table>
          <thead>
            <tr>
              <th scope="col">Spent on</th>
              <th scope="col">Calls</th>
              <th scope="col">Tokens</th>
              <th scope="col">Cost</th>
            </tr>
          </thead>
          <tbody>
            {Object.entries(ROLES).map(([role, label]) => {
              const usage = task.usage_by_role[role];
              return usage && <Spent key={role} label={label} usage={usage} />;
            })}
          </tbody>
          <tfoot>
            <Spent label="In all" usage={task.usage} />
          </tfoot>
        </table>
      </section>
    </>
  );
}
