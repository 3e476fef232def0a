import { Monitor, MonitorOff } from "lucide-react";
import { Link, useSearchParams } from "wouter";
import { ApiError } from "../api/http";
import type { Schemas } from "../api/types";
import { useTaskLog } from "../api/useTaskLog";
import { useCanSteer } from "../chat/useCanSteer";
import { PageHeader } from "../shell/PageHeader";
import { buttonClass } from "../ui/Button";
import { Empty, Loading, Problem } from "../ui/States";
import { Desktop, type Driver } from "./desktop/Desktop";
import { Errand } from "./Errand";
import { leaseOf } from "./lease";
import styles from "./panels.module.css";
import { Split } from "./Split";
import { TaskDesktop } from "./TaskDesktop";
import { TerminalPanel } from "./terminal/TerminalPanel";
import { isFreeToTake, useHold } from "./useHold";

type Computer = Schemas["ComputerView"];

export function ComputerPage({ id }: { id: string }) {
  const holding = useHold(id);
  const { data: computer, error, refetch } = holding.computer;
  const [search] = useSearchParams();
  const cameFrom = search.get("task");
  const isGone = error instanceof ApiError && error.status === 404;
  return (
    <div className={styles.column}>
      <PageHeader title={computer?.name ?? "Computer"}>
        {computer?.task && (
          <Link className={buttonClass()} href={`/tasks/${computer.task}`}>
            Open its task
          </Link>
        )}
      </PageHeader>
      {computer && cameFrom && <Errand taskId={cameFrom} computer={computer} holding={holding} />}
      {isGone ? (
        <Empty icon={MonitorOff} title="There is no such computer">
          <p>It was deleted, or went with its task.</p>
          <Link href="/computers">See all computers</Link>
        </Empty>
      ) : computer ? (
        <Split
          name="computer"
          label="Height of the desktop"
          orientation="vertical"
          firstPercent={72}
          first={
            computer.task ? (
              <LentDesktop task={computer.task} />
            ) : (
              <OwnDesktop computer={computer} holding={holding} />
            )
          }
          second={
            <TerminalPanel of={`computers/${computer.id}`} events={[]} liveSince={0} hasEnded={false} />
          }
        />
      ) : error ? (
        <div className={styles.padded}>
          <Problem error={error} onRetry={refetch} />
        </div>
      ) : (
        <Loading what="the computer" />
      )}
    </div>
  );
}

/** While a task has the computer, it is the task that a person takes over. */
function LentDesktop({ task: id }: { task: string }) {
  const { task, events } = useTaskLog(id);
  return task ? (
    <TaskDesktop task={task} events={events} lease={leaseOf(events)} />
  ) : (
    <Loading what="the desktop" />
  );
}

function OwnDesktop({ computer, holding }: { computer: Computer; holding: ReturnType<typeof useHold> }) {
  const { isMine, change } = holding;
  const { hold, state, kind, client } = computer;
  const canSteer = useCanSteer(computer);
  const isLive = (hold !== null || Boolean(client)) && state !== "offline" && kind !== "attached";
  const unheld = client ? "A program has it. View only" : "Not in use";
  const driver: Driver = isMine
    ? { who: "you", text: "You are driving" }
    : { who: "nobody", text: hold === null ? unheld : "Taken over somewhere else. View only" };
  return (
    <Desktop
      of={`computers/${computer.id}`}
      driver={driver}
      instead={isLive ? undefined : <NoScreen computer={computer} />}
      onTakeOver={
        canSteer && isFreeToTake(computer) ? () => change.mutate({ verb: "takeover", hold: null }) : undefined
      }
      onHandBack={!canSteer || hold === null ? undefined : () => change.mutate({ verb: "resume", hold })}
      isBusy={change.isPending}
      error={change.error}
    />
  );
}

function NoScreen({ computer }: { computer: Computer }) {
  if (computer.state === "offline")
    return (
      <Empty icon={MonitorOff} title="This computer is offline">
        <p>It comes back when its machine does.</p>
      </Empty>
    );
  if (computer.kind === "attached")
    return (
      <Empty icon={Monitor} title="An attached screen has no live view">
        <p>Take it over to keep tasks away while you work at it.</p>
      </Empty>
    );
  return (
    <Empty icon={Monitor} title="This computer is idle">
      <p>Take it over to start its desktop, such as to log in to a site. Later tasks find what you leave.</p>
    </Empty>
  );
}
