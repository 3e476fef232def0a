import { useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { api, body } from "../../api/http";
import type { Schemas } from "../../api/types";
import { useLiveTasks } from "../../api/useLiveTasks";
import { useViewer } from "../../api/useViewer";
import { actorWithin } from "../../text/actors";
import { inLocalTime, moment } from "../../text/format";
import { Button } from "../../ui/Button";
import { Dialog, DialogActions } from "../../ui/Dialog";
import { Rows } from "../../ui/Section";
import { Loading, Problem } from "../../ui/States";
import { STATUSES, StatusIcon } from "../../ui/StatusBadge";
import kit from "../kit/kit.module.css";
import { dotted } from "../kit/Row";
import type { Schedule } from "./ScheduleForm";
import styles from "./Schedules.module.css";

type Run = Schemas["RunView"];

const OUTCOMES = {
  starting: "Starting",
  started: "Its task is gone",
  skipped: "Skipped",
  failed: "Could not start",
};

export function Outcome({ run }: { run: Run }) {
  const status = useLiveTasks(({ tasks }) => tasks.get(run.task ?? "")?.status) ?? run.status;
  if (!status || !run.task)
    return <span className={run.outcome === "failed" ? kit.bad : undefined}>{OUTCOMES[run.outcome]}</span>;
  return (
    <Link href={`/tasks/${run.task}`} className={styles.outcome}>
      <span aria-hidden className={styles.outcome}>
        <StatusIcon status={status} />
      </span>
      {STATUSES[status].label}
    </Link>
  );
}

function RunRow({ run }: { run: Run }) {
  const viewer = useViewer();
  const note = dotted(
    run.asked_by && `Asked for by ${actorWithin(run.asked_by, viewer)}`,
    run.late && "Its time was missed",
    run.reason,
  );
  return (
    <li className={styles.run}>
      <time dateTime={run.due_at}>{moment(run.due_at)}</time>
      <Outcome run={run} />
      {note && <p>{inLocalTime(note)}</p>}
    </li>
  );
}

export function Runs({
  schedule: { id, name, version },
  onClose,
}: {
  schedule: Schedule;
  onClose: () => void;
}) {
  const pages = useInfiniteQuery({
    queryKey: ["runs", id, version],
    queryFn: ({ pageParam: cursor }) =>
      body(api.GET("/api/v1/schedules/{id}/runs", { params: { path: { id }, query: { cursor } } })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
  });
  return (
    <Dialog title={`Runs of ${name}`} onClose={onClose}>
      {pages.isPending && <Loading what="the runs" />}
      <Problem error={pages.error} onRetry={pages.refetch} />
      {pages.data && (
        <Rows label="Runs" none="It has not run yet.">
          {pages.data.pages
            .flatMap(({ items }) => items)
            .map((run, index) => (
              <RunRow key={index} run={run} />
            ))}
        </Rows>
      )}
      {pages.hasNextPage && (
        <DialogActions>
          <Button disabled={pages.isFetching} onClick={() => pages.fetchNextPage()}>
            Show earlier ones
          </Button>
        </DialogActions>
      )}
    </Dialog>
  );
}
