import { useMutation } from "@tanstack/react-query";
import { CirclePause, Gauge, Hand, Monitor, MousePointer2, Unplug } from "lucide-react";
import { Link, useLocation } from "wouter";
import { api } from "../../api/http";
import { EVERY, useMay } from "../../api/team";
import type { Task } from "../../api/types";
import { useAgentMode } from "../../computer/useAgentMode";
import { breakable } from "../../text/breakable";
import { inLocalTime } from "../../text/format";
import { Button, buttonClass } from "../../ui/Button";
import { Problem } from "../../ui/States";
import { at } from "../commands";
import { MessageBox } from "../MessageBox";
import { useCanSteer } from "../useCanSteer";
import { Card } from "./Card";
import { Resume } from "./Resume";
import { useModelFault } from "./useModelFault";
import styles from "./Waiting.module.css";

const KINDS = {
  driven: { icon: MousePointer2, title: "You have control" },
  paused: { icon: CirclePause, title: "The task is paused" },
  budget: { icon: Gauge, title: "The budget is spent" },
  model: { icon: Unplug, title: "The model cannot be used" },
  help: { icon: Hand, title: "The agent needs your help" },
};

const SPENT = / Resume it with a larger budget to go on\.$/;

function kindOf(task: Task, isModelFault: boolean): keyof typeof KINDS {
  if (task.control === "person") return "driven";
  if (task.status === "PAUSED") return "paused";
  if (SPENT.test(task.reason ?? "")) return "budget";
  return isModelFault ? "model" : "help";
}

/** A task that goes on when it is resumed. */
export function Stopped({ task, isInChat }: { task: Task; isInChat: boolean }) {
  const [, navigate] = useLocation();
  const [, setAgentMode] = useAgentMode(task);
  const kind = kindOf(task, useModelFault(task));
  const showDesktop = () => {
    setAgentMode(true);
    if (!isInChat) navigate(`/tasks/${task.id}`);
  };
  const taking = useMutation({
    mutationFn: () => api.POST("/api/v1/tasks/{id}/takeover", at(task)),
    onSuccess: showDesktop,
  });
  const may = useMay();
  const canSteer = useCanSteer(task);
  const elsewhere = kind === "help" && task.help_on;
  const canTakeOver = task.computer !== null && !elsewhere && (kind === "help" || kind === "paused");
  const usual = kind === "driven" && !canSteer ? "A person has control" : KINDS[kind].title;
  const title = elsewhere ? `${usual} on ${elsewhere.name}` : usual;
  // Such as one that was imported, or restored from a backup.
  const isPausedForCause = kind === "paused" && !task.reason?.startsWith("A person");
  const leadsWithResume = kind !== "model" && kind !== "help";
  return (
    <Card task={task} icon={KINDS[kind].icon} title={title}>
      {((task.status === "NEEDS_HELP" && kind !== "budget") || isPausedForCause) && (
        <p className={styles.reason}>{breakable(inLocalTime(task.reason ?? ""))}</p>
      )}
      {kind === "paused" && <p>The agent does nothing until you resume it.</p>}
      {kind === "driven" && canSteer && (
        <p>Use the desktop, then hand it back. What you type is not recorded.</p>
      )}
      {kind === "help" &&
        canSteer &&
        (isInChat ? (
          <p className={styles.aside}>You can answer in a message, below.</p>
        ) : (
          <MessageBox task={task} />
        ))}
      <Problem error={taking.error} />
      {canSteer && (
        <Resume task={task} look={leadsWithResume ? "primary" : "plain"}>
          {kind === "model" && may("admin", EVERY) && (
            <Link href="/setup" className={buttonClass("primary")}>
              Set up the model
            </Link>
          )}
          {elsewhere && (
            <Link href={`/computers/${elsewhere.id}?task=${task.id}`} className={buttonClass("primary")}>
              <Monitor aria-hidden />
              Go to {elsewhere.name}
            </Link>
          )}
          {canTakeOver && (
            <Button
              look={kind === "help" ? "primary" : "plain"}
              icon={MousePointer2}
              disabled={taking.isPending}
              onClick={() => taking.mutate()}
            >
              Take over
            </Button>
          )}
          {kind === "driven" && !isInChat && <Button onClick={showDesktop}>Show the desktop</Button>}
        </Resume>
      )}
    </Card>
  );
}
