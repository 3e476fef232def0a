import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, body, request } from "../api/http";
import { noteTask } from "../api/useLiveTasks";
import { FormDialog } from "../manage/kit/FormDialog";
import { useForm } from "../manage/kit/useForm";
import { Dialog } from "../ui/Dialog";
import { CheckField, LongTextField, TextField } from "../ui/Form";
import { Loading, Problem } from "../ui/States";
import { at, type Routine, refreshRoutines, versionUrl } from "./queries";
import styles from "./routines.module.css";

export type FormProps = { routine: Routine; onClose: () => void };

export const REPAIR = { label: "Let the model repair a step that fails" };

/** For one opening of a form, so that asking twice starts one run. */
export const useOnce = () =>
  useState(() => ({ "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-") }))[0];

export function RunForm({ routine, onClose }: FormProps) {
  const [[, navigate], header] = [useLocation(), useOnce()];
  const form = useForm(
    {
      values: Object.fromEntries(routine.params.map((param) => [param.name, param.default ?? ""])),
      repair: true,
    },
    (fields) =>
      body(
        api.POST("/api/v1/routines/{id}/runs", {
          params: { path: { id: routine.id }, header },
          body: fields,
        }),
      ),
    (task) => {
      noteTask(task);
      navigate(`/tasks/${task.id}`);
    },
  );
  const { values } = form.values;
  return (
    <FormDialog title={`Run ${routine.name}`} action="Run" form={form} onClose={onClose}>
      {routine.params.map(({ name, example }) => (
        <TextField
          key={name}
          label={name}
          hint={example && `It was taught with “${example}”.`}
          value={values[name] ?? ""}
          onChange={(value) => form.set({ values: { ...values, [name]: value } })}
        />
      ))}
      <CheckField {...REPAIR} {...form.field("repair")} />
    </FormDialog>
  );
}

export function EditForm({ number, ...props }: FormProps & { number: number }) {
  const url = `${versionUrl(props.routine.id, number)}/file`;
  const { data, error } = useQuery({ queryKey: [url], queryFn: async () => (await request(url)).text() });
  if (data !== undefined) return <Editor {...props} text={data} />;
  return (
    <Dialog title={`Edit ${props.routine.name}`} onClose={props.onClose}>
      {error ? <Problem error={error} /> : <Loading what="the file" />}
    </Dialog>
  );
}

function Editor({ routine, text, onClose }: FormProps & { text: string }) {
  const [, navigate] = useLocation();
  const form = useForm(
    { file: text, note: "", based_on: routine.version },
    (fields) => api.POST("/api/v1/routines/{id}/versions", { ...at(routine.id), body: fields }),
    async () => {
      await refreshRoutines();
      navigate(`/routines/${routine.id}`);
      onClose();
    },
  );
  return (
    <FormDialog
      title={`Edit ${routine.name}`}
      action="Save as a new version"
      form={form}
      onClose={onClose}
      wide
    >
      <LongTextField
        label="File"
        className={styles.file}
        spellCheck={false}
        wrap="off"
        {...form.field("file")}
      />
      <TextField label="What changed" {...form.field("note")} />
    </FormDialog>
  );
}
