import { api } from "../../api/http";
import { refreshTeam } from "../../api/team";
import type { Schemas } from "../../api/types";
import { useComputers } from "../../api/useComputers";
import { botChoices, useAssigned } from "../../chat/compose/useAssigned";
import { useRoutines } from "../../routines/queries";
import { PARAMS_HINT, readParams, writeParams } from "../../text/params";
import { Fields, LongTextField, SelectField, TextField } from "../../ui/Form";
import { FormDialog } from "../kit/FormDialog";
import { usePlaces } from "../kit/places";
import { useForm } from "../kit/useForm";
import styles from "./Schedules.module.css";
import { When } from "./When";

export type Schedule = Schemas["ScheduleView"];

const MISSED = [
  ["once", "Run once"],
  ["skip", "Skip them"],
] as const;
const OVERLAP = [
  ["skip", "Skip this run"],
  ["allow", "Run anyway"],
] as const;

const valuesOf = (schedule: Schedule | null, workspace: string) => ({
  name: schedule?.name ?? "",
  description: schedule?.description ?? "",
  routine: schedule?.routine ?? "",
  cron: schedule?.cron ?? "",
  timezone: schedule?.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
  workspace: schedule?.workspace ?? workspace,
  bot: schedule?.bot ?? "default",
  computer: schedule?.computer ?? "",
  session: schedule?.session ?? "",
  params: writeParams(schedule?.params ?? {}),
  missed: (schedule?.missed ?? "once") as string,
  overlap: (schedule?.overlap ?? "skip") as string,
});

function save(schedule: Schedule | null, values: ReturnType<typeof valuesOf>) {
  const body = {
    ...values,
    // Naming it again would drop the version that it is held to.
    routine: values.routine === (schedule?.routine ?? "") ? undefined : values.routine || null,
    cron: values.cron.trim() || null,
    timezone: values.timezone.trim() || null,
    computer: values.computer || null,
    session: values.session.trim() || null,
    params: readParams(values.params),
    missed: values.missed as Schedule["missed"],
    overlap: values.overlap as Schedule["overlap"],
  };
  return schedule
    ? api.PATCH("/api/v1/schedules/{id}", { params: { path: { id: schedule.id } }, body })
    : api.POST("/api/v1/schedules", { body });
}

export function ScheduleForm({ schedule, onClose }: { schedule: Schedule | null; onClose: () => void }) {
  const places = usePlaces("operator");
  const form = useForm(
    valuesOf(schedule, places.usual),
    (values) => save(schedule, values),
    () => refreshTeam().then(onClose),
  );
  const { field, values } = form;
  const assigned = useAssigned(values);
  const routines = useRoutines(values.workspace).data ?? [];
  const routine = routines.find(({ id }) => id === values.routine);
  const computers =
    useComputers().data?.filter(({ name }) => name && assigned.computers.includes(name)) ?? [];
  return (
    <FormDialog
      title={schedule ? `Edit ${schedule.name}` : "New schedule"}
      action={schedule ? "Save" : "Create"}
      form={form}
      onClose={onClose}
    >
      <TextField label="Name" required {...field("name")} />
      {routines.length > 0 && (
        <SelectField
          label="Routine"
          options={[
            ["", "None: a task for the agent"],
            ...routines.map(({ id, name }) => [id, name] as const),
          ]}
          {...field("routine")}
        />
      )}
      {routine && routine.params.length > 0 && (
        <LongTextField
          label="Values"
          spellCheck={false}
          placeholder={routine.params.map(({ name, example }) => `${name}=${example ?? ""}`).join("\n")}
          {...field(
            "params",
            `One name=value on each line, for ${routine.params.map(({ name }) => name).join(", ")}.`,
          )}
        />
      )}
      {!values.routine && (
        <LongTextField
          label="Task"
          required
          placeholder="What the agent should do each time"
          {...field("description")}
        />
      )}
      <When cron={field("cron")} timezone={field("timezone")} />
      {(assigned.bots.length > 1 || (!schedule && places.options.length > 1)) && (
        <Fields row>
          {!schedule && places.options.length > 1 && (
            <SelectField
              label="Workspace"
              options={places.options}
              {...field("workspace")}
              onChange={(workspace) => form.set({ workspace, computer: "" })}
            />
          )}
          {assigned.bots.length > 1 && (
            <SelectField
              label="Bot"
              options={botChoices(assigned)}
              {...field("bot")}
              onChange={(bot) => form.set({ bot, computer: "" })}
            />
          )}
        </Fields>
      )}
      <details className={styles.more}>
        <summary>More</summary>
        <Fields>
          <Fields row>
            <SelectField
              label="Computer"
              options={[
                ["", assigned.usualComputer],
                ...computers.map(({ id, name }) => [id, `${name}`] as const),
              ]}
              {...field("computer")}
            />
            <TextField label="Session" {...field("session", "Each run then hears of the last.")} />
          </Fields>
          {!routine?.params.length && (
            <LongTextField label="Params" spellCheck={false} {...field("params", PARAMS_HINT)} />
          )}
          <Fields row>
            <SelectField label="After missed times" options={MISSED} {...field("missed")} />
            <SelectField label="If the last is not over" options={OVERLAP} {...field("overlap")} />
          </Fields>
        </Fields>
      </details>
    </FormDialog>
  );
}
