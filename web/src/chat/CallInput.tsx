import type { Call } from "../api/types";
import { Exact } from "../text/Exact";
import styles from "./CallInput.module.css";

/** Every argument of a call, uncut. */
export function CallInput({ call }: { call: Pick<Call, "input"> }) {
  const inputs = Object.entries(call.input);
  if (inputs.length === 0) return null;
  return (
    <dl className={styles.input}>
      {inputs.map(([name, value]) => (
        <div key={name}>
          <dt>
            <Exact text={name} />
          </dt>
          <dd>
            <Exact text={typeof value === "string" ? value : JSON.stringify(value)} />
          </dd>
        </div>
      ))}
    </dl>
  );
}
