import { useId } from "react";
import { type Bot, DEFAULT, EVERY, useMay, useOpenWorkspaces } from "../../api/team";
import { useSetup } from "../../shell/setup/useSetup";
import { CheckField, Fields, LongTextField, TextField } from "../../ui/Form";
import { Section } from "../../ui/Section";
import { WorkspaceField } from "../../ui/WorkspaceField";
import { ComputerFields } from "./ComputerFields";
import { RuleFields } from "./RuleFields";
import { ServerFields, ToolFields } from "./ToolFields";
import type { BotEditing } from "./values";

export function BotFields({ saved, ...editing }: BotEditing & { saved?: Bot }) {
  const { values, edit } = editing;
  const open = useOpenWorkspaces("admin");
  const mayCoordinate = useMay()("admin", EVERY);
  const isMovable = saved?.id !== DEFAULT && open.some(({ id }) => id === values.workspace);
  return (
    <>
      <Section title="Role" about={saved && "A change counts from its next task."}>
        <Fields>
          {saved?.id !== DEFAULT && (
            <Fields row>
              <TextField label="Name" required value={values.name} onChange={(name) => edit({ name })} />
              {isMovable && (
                <WorkspaceField
                  among={open}
                  value={values.workspace}
                  onChange={(workspace) => edit({ workspace })}
                />
              )}
            </Fields>
          )}
          <TextField
            label="Description"
            hint="What it is good for. Coordinators choose a bot by this."
            value={values.description}
            onChange={(description) => edit({ description })}
          />
          <LongTextField
            label="Prompt"
            hint="It reads this before every task."
            value={values.prompt}
            onChange={(prompt) => edit({ prompt })}
          />
          <CheckField
            label="Coordinator"
            hint={`It can hand tasks to other bots, and create and change workspaces.${mayCoordinate ? "" : " Only an admin of all workspaces can allow that."}`}
            disabled={!mayCoordinate}
            value={values.coordinator}
            onChange={(coordinator) => edit({ coordinator })}
          />
        </Fields>
      </Section>
      <ModelFields {...editing} />
      <ComputerFields {...editing} />
      <ServerFields {...editing} />
      <ToolFields {...editing} />
      <RuleFields {...editing} />
    </>
  );
}

const ROLES = { planner: "Planner", executor: "Executor", reflector: "Reflector", summarizer: "Summarizer" };

function ModelFields({ values: { models }, edit }: BotEditing) {
  const { data: setup } = useSetup();
  const list = useId();
  const choose = (role: string, model: string) => {
    const chosen = Object.entries({ ...models, [role]: model.trim() });
    edit({ models: Object.fromEntries(chosen.filter(([, name]) => name)) });
  };
  return (
    <Section title="Models" about="Leave one empty for the usual model.">
      <Fields row>
        {Object.entries(ROLES).map(([role, label]) => (
          <TextField
            key={role}
            label={label}
            list={list}
            placeholder={setup?.models[role]}
            spellCheck={false}
            autoCapitalize="none"
            value={models[role] ?? ""}
            onChange={(model) => choose(role, model)}
          />
        ))}
      </Fields>
      <datalist id={list}>
        {setup?.known_models.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </Section>
  );
}
