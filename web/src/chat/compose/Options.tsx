import { CalendarClock, Cpu, Flag, Gauge, Monitor, ShieldCheck, Tag } from "lucide-react";
import { useState } from "react";
import { useSetup } from "../../shell/setup/useSetup";
import { moment, plural } from "../../text/format";
import { Button } from "../../ui/Button";
import { Chip } from "./Chip";
import { budgetOf, type Draft, type Editing } from "./draft";
import styles from "./Options.module.css";
import { BudgetPanel, ChecksPanel, DetailsPanel, ModelPanel, StartPanel } from "./Panels";
import type { Assigned } from "./useAssigned";

const PRIORITIES = {
  LOW: "Low priority",
  MEDIUM: "Normal priority",
  HIGH: "High priority",
  URGENT: "Urgent",
};

function panelsOf(draft: Draft) {
  const budget = budgetOf(draft).map(({ field, most, show }) =>
    field === "turns" ? plural(most, "turn") : show(most),
  );
  const checks = [draft.approvePlan, draft.review, draft.verify.trim()].filter(Boolean).length;
  const details = [draft.title.trim(), draft.params.trim() && "params"].filter(Boolean);
  return [
    { name: "Model", icon: Cpu, set: draft.model.trim(), Panel: ModelPanel },
    { name: "Start time", icon: CalendarClock, set: draft.runAt && moment(draft.runAt), Panel: StartPanel },
    { name: "Budget", icon: Gauge, set: budget.join(", "), Panel: BudgetPanel },
    { name: "Checks", icon: ShieldCheck, set: checks ? plural(checks, "check") : "", Panel: ChecksPanel },
    { name: "Details", icon: Tag, set: details.join(", "), Panel: DetailsPanel },
  ];
}

export function Options({ draft, edit, assigned }: Editing & { assigned: Assigned }) {
  const [opened, open] = useState("");
  const setup = useSetup().data;
  const computers = [...new Set([...assigned.computers, draft.computer])].filter(Boolean);
  const panels = panelsOf(draft);
  const Panel = panels.find(({ name }) => name === opened)?.Panel;
  return (
    <>
      <div className={styles.options}>
        <Chip
          label="Priority"
          icon={Flag}
          value={draft.priority}
          isSet={draft.priority !== "MEDIUM"}
          choices={Object.entries(PRIORITIES)}
          onChange={(priority) => edit({ priority: priority as Draft["priority"] })}
        />
        <Chip
          label="Computer"
          icon={Monitor}
          value={draft.computer}
          isSet={draft.computer !== ""}
          choices={[["", assigned.usualComputer], ...computers.map((name): [string, string] => [name, name])]}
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
