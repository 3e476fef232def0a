import { DEFAULT, EVERY, useMay, type Workspace } from "../../api/team";
import { CheckField, Fields, LongTextField, TextField } from "../../ui/Form";
import { Section } from "../../ui/Section";
import { QUOTAS } from "../quotas";
import type { Editing } from "../useEdits";

const typed = (quota?: number | null) => `${quota ?? ""}`;

/** Quotas are kept as they are typed, or "0.0" could never become "0.05". */
export const valuesOf = (saved?: Workspace) => ({
  name: saved?.name ?? "",
  context: saved?.context ?? "",
  learns: saved?.learns ?? true,
  quotas: {
    tasks: typed(saved?.quotas.tasks),
    computers: typed(saved?.quotas.computers),
    daily_usd: typed(saved?.quotas.daily_usd),
  },
});

type Values = ReturnType<typeof valuesOf>;

export const bodyOf = <Given extends Partial<Values>>({ quotas, ...rest }: Given) => ({
  ...rest,
  quotas:
    quotas &&
    Object.fromEntries(Object.entries(quotas).map(([name, text]) => [name, text ? Number(text) : null])),
});

export function WorkspaceFields({ id, values, edit }: Editing<Values> & { id?: string }) {
  const maySetQuotas = useMay()("admin", EVERY);
  return (
    <>
      <Section title="Settings">
        <Fields>
          {id !== DEFAULT && (
            <TextField label="Name" required value={values.name} onChange={(name) => edit({ name })} />
          )}
          <LongTextField
            label="Context"
            hint="What its bots should know. They read it before every task."
            value={values.context}
            onChange={(context) => edit({ context })}
          />
          <CheckField
            label="Learn from its tasks"
            hint="After each task, one more model call notes lessons for later ones."
            value={values.learns}
            onChange={(learns) => edit({ learns })}
          />
        </Fields>
      </Section>
      <Section
        title="Quotas"
        about={
          maySetQuotas
            ? "At a quota, new tasks wait. A day ends at midnight UTC."
            : "Only an admin of all workspaces can change these."
        }
      >
        <Fields row>
          {QUOTAS.map(({ name, label, step }) => (
            <TextField
              key={name}
              label={label}
              type="number"
              min={0}
              step={step}
              placeholder="No limit"
              disabled={!maySetQuotas}
              value={values.quotas[name]}
              onChange={(text) => edit({ quotas: { ...values.quotas, [name]: text } })}
            />
          ))}
        </Fields>
      </Section>
    </>
  );
}
