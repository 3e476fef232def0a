import { useMutation } from "@tanstack/react-query";
import { Monitor } from "lucide-react";
import { useMemo } from "react";
import { api, blobUrl } from "../api/http";
import { hasEnded, type Logged, type Task, waitsForPerson } from "../api/types";
import { useCanSteer } from "../chat/useCanSteer";
import { moment } from "../text/format";
import { Empty } from "../ui/States";
import { Desktop, type Driver } from "./desktop/Desktop";
import styles from "./desktop/Desktop.module.css";
import type { Lease } from "./lease";
import { screenshotsOf } from "./screenshots";

type Props = { task: Task; events: readonly Logged[]; lease: Lease };

export function TaskDesktop({ task, events, lease }: Props) {
  const change = useMutation({
    mutationFn: (verb: "takeover" | "resume") =>
      api.POST(`/api/v1/tasks/{id}/${verb}`, { params: { path: { id: task.id } }, body: {} as never }),
  });
  const maySteer = useCanSteer(task);
  const canSteer = maySteer && lease.openedAt !== null && !hasEnded(task);
  const isLive = task.computer !== null && !lease.isAttached;
  return (
    <Desktop
      of={`tasks/${task.id}`}
      driver={driverOf(task, lease, maySteer)}
      instead={isLive ? undefined : <LastScreenshot task={task} events={events} lease={lease} />}
      onTakeOver={canSteer && !lease.isTakenOver ? () => change.mutate("takeover") : undefined}
      onHandBack={canSteer && lease.isTakenOver ? () => change.mutate("resume") : undefined}
      isBusy={change.isPending}
      error={change.error}
    />
  );
}

function driverOf(task: Task, lease: Lease, maySteer: boolean): Driver {
  if (task.computer === null) return { who: "nobody", text: "No computer in use" };
  if (hasEnded(task)) return { who: "nobody", text: "The task has ended. View only" };
  if (task.control === "person" && !maySteer)
    return { who: "nobody", text: "A person is driving. View only" };
  if (task.control === "person")
    return {
      who: "you",
      text: lease.isAttached ? "You are driving, at that screen itself" : "You are driving",
    };
  if (lease.isTakenOver) return { who: "agent", text: "Stopping the agent…" };
  if (waitsForPerson(task)) return { who: "nobody", text: "The agent waits for you. View only" };
  return { who: "agent", text: lease.openedAt === null ? "Starting the desktop…" : "The agent is driving" };
}

function LastScreenshot({ task, events, lease }: Props) {
  const last = useMemo(() => screenshotsOf(events).at(-1), [events]);
  const why = lease.isAttached ? "An attached screen has no live view" : "Not live";
  const droppedAt = events.findLast(({ event }) => event.type === "screenshots_dropped")?.at;
  if (last && droppedAt && Date.parse(last.at) <= Date.parse(droppedAt))
    return <Empty icon={Monitor} title="Its screenshots are no longer kept" />;
  if (last)
    return (
      <figure className={styles.still}>
        <img src={blobUrl(task.id, last.blob)} alt="The desktop, as last seen" />
        <figcaption className={styles.notice}>
          {why}. Last screenshot, {moment(last.at)}
        </figcaption>
      </figure>
    );
  if (hasEnded(task))
    return (
      <Empty icon={Monitor} title="No screen to show">
        <p>This task took no screenshots.</p>
      </Empty>
    );
  return (
    <Empty icon={Monitor} title={lease.isAttached ? why : "Waiting for a desktop"}>
      <p>
        {lease.isAttached ? "Its screenshots will show here." : "It will show here if the task needs one."}
      </p>
    </Empty>
  );
}
