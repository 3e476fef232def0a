import { CalendarClock, Cpu, Flag, Gauge, type LucideIcon, Monitor, ShieldCheck } from "lucide-react";
import { useState } from "react";
import { useComputers } from "../../api/useComputers";
import { useSetup } from "../../shell/setup/useSetup";
import { moment, plural } from "../../text/format";
import { Button } from "../../ui/Button";
import { budgetOf, type Draft, type Editing } from "./draft";
import styles from "./Options.module.css";
import { BudgetPanel, ChecksPanel, ModelPanel, StartPanel } from "./Panels";

const PRIORITIES = {
  LOW: "Low priority",
  MEDIUM: "Normal priority",
  HIGH: "High priority",
  URGENT: "Urgent",
};

type ChoiceProps = {
  label: string;
  icon: LucideIcon;
  value: string;
  isSet: boolean;
  choices: [value: string, label: string][];
  onChange: (value: string) => void;
};

function Choice({ label, icon: Icon, value, isSet, choices, onChange }: ChoiceProps) {
  return (
    <div className={`${styles.chip} ${styles.choice}`} data-set={isSet}>
      <Icon aria-hidden />
      <span aria-hidden>{choices.find(([each]) => each === value)?.[1]}</span>
      <select aria-label={label} value={value} onChange={({ target }) => onChange(target.value)}>
        {choices.map(([each, text]) => (
          <option key={each} value={each}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

function panelsOf(draft: Draft) {
  const budget = budgetOf(draft).map(({ field, most, show }) =>
    field === "turns" ? plural(most, "turn") : show(most),
  );
  const checks = [draft.approvePlan, draft.review, draft.verify.trim()].filter(Boolean).length;
  return [
    { name: "Model", icon: Cpu, set: draft.model.trim(), Panel: ModelPanel },
    { name: "Start time", icon: CalendarClock, set: draft.runAt && moment(draft.runAt), Panel: StartPanel },
    { name: "Budget", icon: Gauge, set: budget.join(", "), Panel: BudgetPanel },
    { name: "Checks", icon: ShieldCheck, set: checks ? plural(checks, "check") : "", Panel: ChecksPanel },
  ];
}

export function Options({ draft, edit }: Editing) {
  const [opened, open] = useState("");
  const setup = useSetup().data;
  const named = useComputers().data?.flatMap(({ name }) => name ?? []) ?? [];
  const computers = [...new Set([...named, draft.computer])].filter(Boolean);
  const panels = panelsOf(draft);
  const Panel = panels.find(({ name }) => name === opened)?.Panel;
  return (
    <>
      <div className={styles.options}>
        <Choice
          label="Priority"
          icon={Flag}
          value={draft.priority}
          isSet={draft.priority !== "MEDIUM"}
          choices={Object.entries(PRIORITIES)}
          onChange={(priority) => edit({ priority: priority as Draft["priority"] })}
        />
        <Choice
          label="Computer"
          icon={Monitor}
          value={draft.computer}
          isSet={draft.computer !== ""}
          choices={[["", "Fresh computer"], ...computers.map((name): [string, string] => [name, name])]}
          onChange={(computer) => edit({ computer })}
        />
        {panels.map(({ name, icon, set }) => (
          <Button
            key={name}
            look="quiet"
            icon={icon}
            className={styles.chip}
            data-set={set !== ""}
            aria-label={set ? `${name}: ${set}` : name}
            aria-expanded={name === opened}
            onClick={() => open(name === opened ? "" : name)}
          >
            <span>{set || name}</span>
          </Button>
        ))}
      </div>
      {Panel && (
        // Enter in one of these fields closes it, and does not start the task.
        <fieldset
          className={styles.panel}
          aria-label={opened}
          onKeyDown={(event) => {
            if (
              event.key !== "Escape" &&
              !(event.key === "Enter" && event.target instanceof HTMLInputElement)
            )
              return;
            event.preventDefault();
            event.currentTarget.form?.querySelector("textarea")?.focus();
            open("");
          }}
        >
          <Panel draft={draft} edit={edit} setup={setup} />
        </fieldset>
      )}
    </>
  );
}
