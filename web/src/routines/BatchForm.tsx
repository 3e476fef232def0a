import { useState } from "react";
import { useLocation } from "wouter";
import { api, body } from "../api/http";
import { encoded } from "../chat/compose/attachments";
import { FormDialog } from "../manage/kit/FormDialog";
import { useForm } from "../manage/kit/useForm";
import { plural } from "../text/format";
import { CheckField, FileField, SelectField, TextField } from "../ui/Form";
import { type FormProps, REPAIR, useOnce } from "./forms";
import { type Batch, refreshRoutines } from "./queries";
import styles from "./routines.module.css";

const ROWS_SHOWN = 20;

function DryRun({ batch: { counts, rows } }: { batch: Batch }) {
  const others = rows?.filter(({ state }) => state !== "waiting") ?? [];
  return (
    <div role="status">
      <p>
        {counts.waiting} of {plural(counts.total, "row")} would be played.
      </p>
      {others.length > 0 && (
        <ul className={styles.remarks}>
          {others.slice(0, ROWS_SHOWN).map(({ number, state, reason }) => (
            <li key={number}>
              Row {number}, {state}: {reason}
            </li>
          ))}
          {others.length > ROWS_SHOWN && <li>And {others.length - ROWS_SHOWN} more.</li>}
        </ul>
      )}
    </div>
  );
}

/** A dry run comes first, and again after any change. */
export function BatchForm({ routine, onClose }: FormProps) {
  const [[, navigate], header] = [useLocation(), useOnce()];
  const [tried, setTried] = useState<{ batch: Batch; values: object } | null>(null);
  const form = useForm(
    { file: null as File | null, sheet: "", key: routine.key ?? "", repair: true },
    async (values) => {
      const { file, sheet, key, repair } = values;
      const dry_run = tried?.values !== values;
      const fields = { routine: routine.id, sheet: sheet || null, key, repair, dry_run };
      const batch = await body(
        api.POST("/api/v1/batches", {
          params: { header: dry_run ? {} : header },
          body: { ...fields, file: await encoded(file as File) },
        }),
      );
      return { batch, values };
    },
    (made) =>
      made.batch.dry_run
        ? setTried(made)
        : refreshRoutines().then(() => navigate(`/batches/${made.batch.id}`)),
  );
  const { field, values } = form;
  const dryRun = tried?.values === values ? tried.batch : null;
  const names = routine.params.map(({ name }) => name);
  return (
    <FormDialog
      title={`Run ${routine.name} for rows`}
      action={dryRun ? "Start" : "Check the file"}
      form={form}
      onClose={onClose}
    >
      <FileField
        label="Rows"
        required
        accept=".csv,.tsv,.txt,.xlsx"
        {...field("file", `CSV, TSV or xlsx, with these columns: ${names.join(", ")}.`)}
      />
      {/\.xlsx$/i.test(values.file?.name ?? "") && (
        <TextField label="Sheet" {...field("sheet", "If it has several.")} />
      )}
      <SelectField
        label="Key column"
        options={[["", "None"], ...names.map((name) => [name, name] as const)]}
        {...field("key", "A row whose key has been entered before is skipped.")}
      />
      <CheckField {...REPAIR} {...field("repair")} />
      {dryRun && <DryRun batch={dryRun} />}
    </FormDialog>
  );
}
