import { Link } from "wouter";
import { useComputers } from "../../api/useComputers";
import { CheckField } from "../../ui/Form";
import { Section } from "../../ui/Section";
import { Problem } from "../../ui/States";
import styles from "../pages.module.css";
import { toggled } from "../useEdits";
import type { BotEditing } from "./values";

export function ComputerFields({ values: { computers, throwaway, workspace }, edit }: BotEditing) {
  const found = useComputers();
  // One that it has stays in sight when another workspace is chosen, so that it can be taken off.
  const offered = found.data?.filter(
    (each) => each.name && (each.workspace === workspace || computers.includes(each.id)),
  );
  return (
    <Section title="Computers" about="A task gets the one that you tick first, unless it names another.">
      {!offered && <Problem error={found.error} onRetry={found.refetch} />}
      {offered?.length === 0 && (
        <p className={styles.faint}>
          Its workspace has no named <Link href="/computers">computer</Link>.
        </p>
      )}
      {Boolean(offered?.length) && (
        <div className={styles.checks}>
          {offered?.map(({ id, name, workspace: home }) => (
            <CheckField
              key={id}
              label={name ?? id}
              hint={home !== workspace ? "In another workspace" : computers[0] === id && "Its usual one"}
              value={computers.includes(id)}
              onChange={(isIn) => edit({ computers: toggled(computers, id, isIn) })}
            />
          ))}
        </div>
      )}
      <CheckField
        label="Use a throw-away computer when it has none"
        hint="Otherwise such a task has no computer, and stops if it needs one."
        value={throwaway}
        onChange={(value) => edit({ throwaway: value })}
      />
    </Section>
  );
}
