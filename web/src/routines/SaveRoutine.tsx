import { useQuery } from "@tanstack/react-query";
import { useLocation } from "wouter";
import { api, body } from "../api/http";
import type { Task } from "../api/types";
import { FormDialog } from "../manage/kit/FormDialog";
import { pairLines, pairsOf } from "../manage/kit/lines";
import { useForm } from "../manage/kit/useForm";
import { Dialog } from "../ui/Dialog";
import { LongTextField, TextField } from "../ui/Form";
import { Loading, Problem } from "../ui/States";
import { at, refreshRoutines, type Script } from "./queries";
import styles from "./routines.module.css";
import { Remarks } from "./Steps";

type Props = { task: Task; onClose: () => void };

const TITLE = "Save as a routine";

export function SaveRoutine({ task, onClose }: Props) {
  const { data, error } = useQuery({
    queryKey: ["proposal", task.id, task.version],
    queryFn: () => body(api.GET("/api/v1/tasks/{id}/routine", at(task.id))),
    retry: false,
  });
  if (data) return <Confirming task={task} script={data.script} onClose={onClose} />;
  return (
    <Dialog title={TITLE} onClose={onClose}>
      {error ? <Problem error={error} /> : <Loading what="its steps" />}
    </Dialog>
  );
}

function Confirming({ task, script, onClose }: Props & { script: Script }) {
  const [, navigate] = useLocation();
  const proposed = Object.fromEntries(script.params.map(({ name, example }) => [name, example ?? ""]));
  const form = useForm(
    { name: "", params: pairLines(proposed, "="), outputs: "", key: "", verify: "" },
    ({ name, params, outputs, key, verify }) => {
      const pairs = { params: pairsOf("params", params, "="), outputs: pairsOf("outputs", outputs, "=") };
      const rest = { key: key.trim() || null, verify: verify.trim() || null };
      return body(api.POST("/api/v1/routines", { body: { name, task: task.id, ...pairs, ...rest } }));
    },
    ({ id }) => refreshRoutines().then(() => navigate(`/routines/${id}`)),
  );
  const { field } = form;
  return (
    <FormDialog title={TITLE} action="Save" form={form} onClose={onClose}>
      <TextField label="Name" required {...field("name", "A name that is taken gets a new version.")} />
      <LongTextField
        label="Parameters"
        spellCheck={false}
        {...field(
          "params",
          "Each line is NAME=the value that this task used. Remove those that never change.",
        )}
      />
      <Remarks script={script} />
      <details className={styles.more}>
        <summary>Key, outputs and verify</summary>
        <TextField
          label="Key"
          {...field("key", "The parameter that tells rows apart, so that none is entered twice.")}
        />
        <LongTextField
          label="Outputs"
          spellCheck={false}
          {...field("outputs", "Each line is NAME=a value that a page showed.")}
        />
        <LongTextField
          label="Verify"
          spellCheck={false}
          placeholder={script.verify ?? ""}
          {...field(
            "verify",
            "A command that exits 0 once the application has the row. Write {{NAME}} for a value.",
          )}
        />
      </details>
    </FormDialog>
  );
}
