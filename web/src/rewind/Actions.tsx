import { useQuery } from "@tanstack/react-query";
import { Download, GitFork, type LucideIcon } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { api, body } from "../api/http";
import type { Task } from "../api/types";
import { newKey } from "../chat/commands";
import { useCanSteer } from "../chat/useCanSteer";
import { FormDialog } from "../manage/kit/FormDialog";
import { useForm } from "../manage/kit/useForm";
import { Button, buttonClass, IconButton } from "../ui/Button";
import { Dialog, DialogActions } from "../ui/Dialog";
import { LongTextField, TextField } from "../ui/Form";
import { Problem } from "../ui/States";
import { useNarrow } from "../ui/useNarrow";
import styles from "./RewindPage.module.css";

export function Actions({ task, version }: { task: Task; version: number }) {
  const [forkAt, setForkAt] = useState<number>();
  const [isExporting, setExporting] = useState(false);
  return (
    <>
      {useCanSteer(task) && (
        <Action icon={GitFork} label="Fork from here" onClick={() => setForkAt(version)} />
      )}
      <Action icon={Download} label="Export" onClick={() => setExporting(true)} />
      {forkAt && <Fork id={task.id} at={forkAt} onClose={() => setForkAt(undefined)} />}
      {isExporting && <Export id={task.id} onClose={() => setExporting(false)} />}
    </>
  );
}

function Action({ label, ...rest }: { icon: LucideIcon; label: string; onClick: () => void }) {
  if (useNarrow()) return <IconButton label={label} {...rest} />;
  return (
    <Button look="quiet" {...rest}>
      {label}
    </Button>
  );
}

function Fork({ id, at, onClose }: { id: string; at: number; onClose: () => void }) {
  const [, navigate] = useLocation();
  const [key] = useState(newKey);
  const preview = useQuery({
    queryKey: ["fork", id, at],
    queryFn: () => body(api.GET("/api/v1/tasks/{id}/fork", { params: { path: { id }, query: { at } } })),
    gcTime: 0,
  });
  const form = useForm(
    { say: "", model: "" },
    ({ say, model }) =>
      body(
        api.POST("/api/v1/tasks/{id}/fork", {
          params: { path: { id }, header: { "Idempotency-Key": key } },
          body: { at, say: say.trim() ? say : undefined, model: model.trim() || undefined },
        }),
      ),
    (fork) => navigate(`/tasks/${fork.id}`),
  );
  const onceTold = { ...form, submit: () => preview.data && form.submit() };
  return (
    <FormDialog title={`Fork from event ${at}`} action="Start the fork" form={onceTold} onClose={onClose}>
      <ul className={styles.along} aria-label="What comes along" aria-busy={preview.isPending}>
        {preview.data?.comes_along.map((sentence) => (
          <li key={sentence}>{sentence}</li>
        ))}
      </ul>
      <Problem error={preview.error} onRetry={preview.refetch} />
      <LongTextField label="New instruction" {...form.field("say", "Optional. The fork hears it first.")} />
      <TextField label="Model" {...form.field("model", "Optional. For every role.")} />
    </FormDialog>
  );
}

function Export({ id, onClose }: { id: string; onClose: () => void }) {
  return (
    <Dialog title="Export this task" onClose={onClose}>
      <p>
        One file, which opens with <code>deskhand replay FILE</code>, or in any deskhand’s{" "}
        <Link href="/replay">viewer</Link>. It holds all of the task’s words, prompts, screenshots and files,
        and the names of people and machines. Look through it before you share it.
      </p>
      <DialogActions>
        <Button onClick={onClose}>Close</Button>
        <a className={buttonClass("primary")} href={`/api/v1/tasks/${id}/export`} download>
          Download
        </a>
      </DialogActions>
    </Dialog>
  );
}
