import { useMutation, useQuery } from "@tanstack/react-query";
import { CircleSlash, Download, Pause, Play, RotateCcw, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { api, body } from "../api/http";
import { useMay } from "../api/team";
import { Confirm } from "../chat/header/Confirm";
import { PageBody } from "../shell/PageBody";
import { PageHeader } from "../shell/PageHeader";
import { plural } from "../text/format";
import { Button } from "../ui/Button";
import { Menu } from "../ui/Menu";
import { Meter } from "../ui/Meter";
import { Loading, Problem, withCode } from "../ui/States";
import { Ledger } from "./Ledger";
import { ACTIVE_POLL_MS, at, type Batch, IDLE_POLL_MS, refreshRoutines } from "./queries";
import styles from "./routines.module.css";
import { BatchBadge, tellCounts, unfinishedOf } from "./states";

function Progress({ batch }: { batch: Batch }) {
  const { total, waiting, running } = batch.counts;
  return (
    <section className={styles.progress} aria-label="Progress">
      <p>
        <BatchBadge batch={batch} />
        <span>
          {plural(total, "row")} of {batch.file_name}, by{" "}
          <Link href={`/routines/${batch.routine}`}>{batch.routine_name}</Link>
        </span>
      </p>
      <Meter value={total - waiting - running} max={total} />
      <p>{tellCounts(batch)}</p>
      {batch.reason && <p role="status">{withCode(batch.reason)}</p>}
      {batch.awaiting.map((task) => (
        <Link key={task} href={`/tasks/${task}`}>
          A row waits for you
        </Link>
      ))}
    </section>
  );
}

export function BatchPage({ id }: { id: string }) {
  const [[, navigate], may] = [useLocation(), useMay()];
  const [asks, ask] = useState<"cancel" | "delete" | null>(null);
  const { data: batch, error } = useQuery({
    queryKey: ["routines", "batch", id],
    queryFn: () => body(api.GET("/api/v1/batches/{id}", at(id))),
    refetchInterval: ({ state }) => (state.data?.active ? ACTIVE_POLL_MS : IDLE_POLL_MS),
  });
  const doing = useMutation({
    mutationFn: (verb: "pause" | "resume" | "retry" | "cancel") =>
      api.POST(`/api/v1/batches/{id}/${verb}`, at(id)),
    onSuccess: refreshRoutines,
  });
  const canChange = !!batch && may("operator", batch.workspace);
  const isHeld = batch?.status === "paused" || batch?.status === "stopped";
  const isOpen = isHeld || batch?.status === "running";
  return (
    <>
      <PageHeader title={batch?.name ?? "Batch"}>
        {canChange && isOpen && (
          <Button
            icon={isHeld ? Play : Pause}
            onClick={() => doing.isPending || doing.mutate(isHeld ? "resume" : "pause")}
          >
            {isHeld ? "Resume" : "Pause"}
          </Button>
        )}
        {canChange && unfinishedOf(batch) > 0 && (
          <Button icon={RotateCcw} onClick={() => doing.isPending || doing.mutate("retry")}>
            Retry failed
          </Button>
        )}
        {batch && (
          <Menu
            label="More actions"
            items={[
              ...["xlsx", "csv"].map((format) => ({
                label: `Export as ${format}`,
                icon: Download,
                onSelect: () => location.assign(`/api/v1/batches/${batch.id}/export?format=${format}`),
              })),
              canChange &&
                isOpen && { label: "Cancel batch", icon: CircleSlash, onSelect: () => ask("cancel") },
              canChange && {
                label: "Delete",
                icon: Trash2,
                danger: true,
                divided: true,
                onSelect: () => ask("delete"),
              },
            ]}
          />
        )}
      </PageHeader>
      <PageBody wide>
        {!batch && (error ? <Problem error={error} /> : <Loading what="the batch" />)}
        {batch && (
          <div className={styles.page}>
            <Problem error={doing.error} />
            <Progress batch={batch} />
            <Ledger batch={batch} canChange={canChange} />
          </div>
        )}
      </PageBody>
      {asks === "cancel" && (
        <Confirm
          title="Cancel this batch?"
          action="Cancel batch"
          run={() => doing.mutateAsync("cancel")}
          onClose={() => ask(null)}
        >
          No more rows start. What has been entered stays.
        </Confirm>
      )}
      {asks === "delete" && (
        <Confirm
          title="Delete this batch?"
          action="Delete batch"
          run={() =>
            api
              .DELETE("/api/v1/batches/{id}", at(id))
              .then(() => navigate("/routines"))
              .then(refreshRoutines)
          }
          onClose={() => ask(null)}
        >
          Its ledger goes. Export it first if you need it.
        </Confirm>
      )}
    </>
  );
}
