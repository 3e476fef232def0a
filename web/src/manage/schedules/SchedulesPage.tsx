import { useMutation, useQuery } from "@tanstack/react-query";
import { CalendarClock, CirclePause, History, Pause, Pencil, Play, Trash2 } from "lucide-react";
import { useState } from "react";
import { useSearchParams } from "wouter";
import { api } from "../../api/http";
import { allOf, refreshTeam, useBots, useMay } from "../../api/team";
import { Confirm } from "../../chat/header/Confirm";
import { useRoutines } from "../../routines/queries";
import { inLocalTime, moment } from "../../text/format";
import { Ago } from "../../ui/Ago";
import { Button } from "../../ui/Button";
import { Problem } from "../../ui/States";
import kit from "../kit/kit.module.css";
import { ListPage } from "../kit/ListPage";
import { useWhere, useWithin } from "../kit/places";
import { dotted, Row } from "../kit/Row";
import { Outcome, Runs } from "./Runs";
import { type Schedule, ScheduleForm } from "./ScheduleForm";

const POLL_MS = 15_000;

const at = ({ id }: Schedule) => ({ params: { path: { id } } });

type RowProps = { schedule: Schedule; onRuns: () => void; onEdit: () => void; onDelete: () => void };

function ScheduleRow({ schedule, onRuns, onEdit, onDelete }: RowProps) {
  const {
    name,
    paused,
    cron,
    last_run: last,
    next_runs: [next],
  } = schedule;
  const canChange = useMay()("operator", schedule.workspace);
  const where = useWhere();
  const bot = useBots().data?.find(({ id }) => id === schedule.bot && id !== "default");
  const routine = useRoutines(schedule.workspace).data?.find(({ id }) => id === schedule.routine);
  const doing = useMutation({
    mutationFn: (verb: "run" | "pause" | "resume") =>
      api.POST(`/api/v1/schedules/{id}/${verb}`, at(schedule)),
    onSuccess: refreshTeam,
  });
  const reason = last?.reason && inLocalTime(last.reason);
  return (
    <Row
      icon={paused ? CirclePause : CalendarClock}
      name={name}
      note={dotted(
        schedule.in_words + (cron ? `, ${schedule.timezone}` : ""),
        routine && `plays ${routine.name}`,
        bot?.name,
        where(schedule.workspace),
      )}
      facts={
        <>
          <p>{paused ? "Paused" : next ? `Next run: ${moment(next)}` : "No next run"}</p>
          <p className={kit.last} role="status">
            {last ? (
              <>
                <span>
                  Last run <Ago at={last.due_at} />
                </span>
                <Outcome run={last} />
                {last.outcome === "skipped" && reason}
              </>
            ) : (
              "It has not run yet"
            )}
          </p>
        </>
      }
      button={
        canChange && (
          <Button
            aria-label={`Run now: ${name}`}
            aria-disabled={doing.isPending}
            onClick={() => doing.isPending || doing.mutate("run")}
          >
            Run now
          </Button>
        )
      }
      actions={[
        { label: "Runs", icon: History, onSelect: onRuns },
        canChange && { label: "Edit", icon: Pencil, onSelect: onEdit },
        canChange && {
          label: paused ? "Resume" : "Pause",
          icon: paused ? Play : Pause,
          onSelect: () => doing.mutate(paused ? "resume" : "pause"),
        },
        canChange && { label: "Delete", icon: Trash2, danger: true, divided: true, onSelect: onDelete },
      ]}
    >
      <Problem error={doing.error ?? (last?.outcome === "failed" && reason ? new Error(reason) : null)} />
    </Row>
  );
}

export function SchedulesPage() {
  const workspace = useWithin();
  const may = useMay();
  const [search, setSearch] = useSearchParams();
  const [edited, edit] = useState<Schedule | "new" | null>(null);
  const [doomed, doom] = useState<Schedule | null>(null);
  const list = useQuery({
    queryKey: ["team", "schedule-list", workspace],
    queryFn: () =>
      allOf((cursor) => api.GET("/api/v1/schedules", { params: { query: { workspace, cursor } } })),
    refetchInterval: POLL_MS,
  });
  const opened = list.data?.find(({ id }) => id === search.get("runs"));
  const open = (runs?: string) =>
    setSearch({ ...(workspace && { workspace }), ...(runs && { runs }) }, { replace: true });
  return (
    <ListPage
      title="Schedules"
      icon={CalendarClock}
      none="No schedules yet"
      about="A schedule starts a task at set times, such as each weekday at nine."
      list={list}
      adders={[may("operator") && { label: "New schedule", onClick: () => edit("new") }]}
      row={(schedule) => (
        <ScheduleRow
          key={schedule.id}
          schedule={schedule}
          onRuns={() => open(schedule.id)}
          onEdit={() => edit(schedule)}
          onDelete={() => doom(schedule)}
        />
      )}
    >
      {opened && <Runs schedule={opened} onClose={() => open()} />}
      {edited && <ScheduleForm schedule={edited === "new" ? null : edited} onClose={() => edit(null)} />}
      {doomed && (
        <Confirm
          title={`Delete ${doomed.name}?`}
          action="Delete schedule"
          run={() => api.DELETE("/api/v1/schedules/{id}", at(doomed)).then(refreshTeam)}
          onClose={() => doom(null)}
        >
          It starts no more tasks. Those that it has started stay.
        </Confirm>
      )}
    </ListPage>
  );
}
