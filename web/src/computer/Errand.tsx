import { useMutation } from "@tanstack/react-query";
import { Check, Hand, ListPlus } from "lucide-react";
import { Link, useLocation } from "wouter";
import { api } from "../api/http";
import { nameOf, type Schemas, type Task } from "../api/types";
import { useTaskLog } from "../api/useTaskLog";
import { at } from "../chat/commands";
import { nextTaskPath, sessionOf, useSessionComputer } from "../chat/session";
import { useCanSteer } from "../chat/useCanSteer";
import { oneLine } from "../text/calls";
import { Button, buttonClass } from "../ui/Button";
import { Problem } from "../ui/States";
import styles from "./Errand.module.css";
import { isFreeToTake, type useHold } from "./useHold";

type Here = { computer: Schemas["ComputerView"]; holding: ReturnType<typeof useHold> };

function Help({ task, computer, holding }: Here & { task: Task }) {
  const [, navigate] = useLocation();
  const canSteer = useCanSteer(task);
  const canTakeOver = canSteer && isFreeToTake(computer);
  const resuming = useMutation({
    mutationFn: async () => {
      if (holding.isMine) await holding.change.mutateAsync({ verb: "resume", hold: computer.hold });
      await api.POST("/api/v1/tasks/{id}/resume", { ...at(task), body: {} });
    },
    onSuccess: () => navigate(`/tasks/${task.id}`),
  });
  return (
    <>
      <p role="status">
        <Hand aria-hidden />
        The agent needs your help here: {oneLine(task.reason, 400)}
      </p>
      {canTakeOver && (
        <Button
          look="primary"
          disabled={holding.change.isPending}
          onClick={() => holding.change.mutate({ verb: "takeover", hold: null })}
        >
          Take over {computer.name}
        </Button>
      )}
      {canSteer && (
        <Button
          look={canTakeOver ? "plain" : "primary"}
          disabled={resuming.isPending}
          onClick={() => resuming.mutate()}
        >
          {holding.isMine ? "Hand back and resume the task" : "Resume the task"}
        </Button>
      )}
      <Problem error={resuming.error} />
    </>
  );
}

function Chosen({ task, computer }: Pick<Here, "computer"> & { task: Task }) {
  const isChosen = useSessionComputer(sessionOf(task), task.workspace) === computer.id;
  const canSteer = useCanSteer(task);
  if (!isChosen) return <p>You came from “{oneLine(nameOf(task), 80)}”.</p>;
  return (
    <>
      <p role="status">
        <Check aria-hidden />
        The session’s next task will use {computer.name}.
      </p>
      {canSteer && (
        <Link href={nextTaskPath(task)} className={buttonClass("primary")}>
          <ListPlus aria-hidden />
          Next task in this session
        </Link>
      )}
    </>
  );
}

/** Why a task led a person to this computer, and the way on. */
export function Errand({ taskId, ...here }: Here & { taskId: string }) {
  const { task } = useTaskLog(taskId);
  if (!task) return null;
  const needsHelp = task.help_on?.id === here.computer.id;
  return (
    <section className={styles.errand} data-waiting={needsHelp} aria-label="From the task">
      {needsHelp ? <Help task={task} {...here} /> : <Chosen task={task} computer={here.computer} />}
      <Link href={`/tasks/${task.id}`} className={buttonClass()}>
        Back to the task
      </Link>
    </section>
  );
}
