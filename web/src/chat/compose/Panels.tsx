import { useId } from "react";
import type { useSetup } from "../../shell/setup/useSetup";
import { PARAMS_HINT } from "../../text/params";
import { Button } from "../../ui/Button";
import { LIMITS } from "../limits";
import type { Editing } from "./draft";
import styles from "./Options.module.css";

type Props = Editing & { setup: ReturnType<typeof useSetup>["data"] };

export function ModelPanel({ draft, edit, setup }: Props) {
  const list = useId();
  return (
    <>
      <label className={styles.field}>
        Model
        <input
          list={list}
          value={draft.model}
          placeholder={setup?.models.executor}
          spellCheck={false}
          autoCapitalize="none"
          onChange={({ target }) => edit({ model: target.value })}
        />
      </label>
      <datalist id={list}>
        {setup?.known_models.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <p>Pick one or type its name, with openai/ in front for an OpenAI-style server.</p>
    </>
  );
}

export function StartPanel({ draft, edit }: Props) {
  return (
    <>
      <label className={styles.field}>
        Start no earlier than
        <input
          type="datetime-local"
          max="8999-12-31T23:59"
          value={draft.runAt}
          onChange={({ target }) =>
            edit({ runAt: Number.isNaN(Date.parse(target.value)) ? "" : target.value })
          }
        />
      </label>
      {draft.runAt && <Button onClick={() => edit({ runAt: "" })}>Clear</Button>}
      <p>In your own time zone. With none, it starts now.</p>
    </>
  );
}

export function BudgetPanel({ draft, edit, setup }: Props) {
  return (
    <>
      {LIMITS.map(({ field, unit, scale, step }) => (
        <label key={field} className={styles.field}>
          {unit}
          <input
            type="number"
            inputMode="decimal"
            min={0}
            step={step}
            value={draft[field]}
            placeholder={setup && `${Number((setup.budget[field] / scale).toFixed(2))}`}
            onChange={({ target }) => edit({ [field]: target.value })}
          />
        </label>
      ))}
      <p>At any of these limits, the task stops and asks you for more.</p>
    </>
  );
}

export function DetailsPanel({ draft, edit }: Props) {
  return (
    <>
      <label className={styles.field}>
        Title
        <input value={draft.title} onChange={({ target }) => edit({ title: target.value })} />
      </label>
      <label className={styles.field}>
        Session
        <input
          value={draft.session}
          spellCheck={false}
          onChange={({ target }) => edit({ session: target.value })}
        />
      </label>
      <p>A task is told what the earlier ones in its session did.</p>
      <label className={styles.field}>
        Params
        <textarea
          rows={3}
          value={draft.params}
          placeholder="month=March"
          spellCheck={false}
          autoCapitalize="none"
          onChange={({ target }) => edit({ params: target.value })}
        />
      </label>
      <p>Values that the task needs. {PARAMS_HINT}</p>
    </>
  );
}

export function ChecksPanel({ draft, edit }: Props) {
  return (
    <>
      <label className={styles.tick}>
        <input
          type="checkbox"
          checked={draft.approvePlan}
          onChange={({ target }) => edit({ approvePlan: target.checked })}
        />
        Let me approve the plan first
      </label>
      <label className={styles.tick}>
        <input
          type="checkbox"
          checked={draft.review}
          onChange={({ target }) => edit({ review: target.checked })}
        />
        Let me review the result
      </label>
      <label className={styles.field}>
        Verify command
        <input
          value={draft.verify}
          placeholder="test -s outputs/report.pdf"
          spellCheck={false}
          autoCapitalize="none"
          onChange={({ target }) => edit({ verify: target.value })}
        />
      </label>
      <p>The task completes only if this command exits 0 on its computer.</p>
    </>
  );
}
