import { useMutation } from "@tanstack/react-query";
import { CircleSlash, History, ListPlus, Pause, Play, RotateCcw, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { api } from "../../api/http";
import { hasEnded, type Task } from "../../api/types";
import { AgentModeToggle } from "../../computer/AgentModeToggle";
import { Button, buttonClass } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { Menu } from "../../ui/Menu";
import { Problem } from "../../ui/States";
import { StatusBadge, StatusIcon } from "../../ui/StatusBadge";
import { useNarrow } from "../../ui/useNarrow";
import { at, useRunAgain } from "../commands";
import { nextTaskPath } from "../session";
import { useCanSteer } from "../useCanSteer";
import { Confirm } from "./Confirm";
import { Cost } from "./Cost";

export function TaskControls({ task }: { task: Task }) {
  const isNarrow = useNarrow();
  const [, navigate] = useLocation();
  const [asks, ask] = useState<"cancel" | "delete" | null>(null);
  const runs = task.status === "PENDING" || task.status === "IN_PROGRESS";
  const canSteer = useCanSteer(task);
  const again = useRunAgain(task);
  const toggle = useMutation({
    mutationFn: () =>
      runs
        ? api.POST("/api/v1/tasks/{id}/pause", at(task))
        : api.POST("/api/v1/tasks/{id}/resume", { ...at(task), body: {} }),
  });
  const failed = [toggle, again].find((each) => each.error);
  const rewind = `/tasks/${task.id}/at/${task.version}`;
  const pausing = canSteer &&
    (runs || task.status === "PAUSED") && {
      label: runs ? "Pause" : "Resume",
      icon: runs ? Pause : Play,
      onSelect: () => toggle.isPending || toggle.mutate(),
    };
  const steering = [
    !task.play && {
      label: "Run again",
      icon: RotateCcw,
      disabled: again.isPending,
      onSelect: () => again.mutate(),
    },
    !task.play && {
      label: "Next task in this session",
      icon: ListPlus,
      onSelect: () => navigate(nextTaskPath(task)),
    },
    !hasEnded(task) && { label: "Cancel task", icon: CircleSlash, onSelect: () => ask("cancel") },
    { label: "Delete task", icon: Trash2, danger: true, divided: true, onSelect: () => ask("delete") },
  ];
  return (
    <>
      {isNarrow ? <StatusIcon status={task.status} /> : <StatusBadge status={task.status} />}
      <Cost task={task} />
      {!isNarrow && pausing && (
        <Button look="quiet" icon={pausing.icon} onClick={pausing.onSelect}>
          {pausing.label}
        </Button>
      )}
      {!isNarrow && (
        <Link href={rewind} className={buttonClass("quiet")}>
          <History aria-hidden />
          Rewind
        </Link>
      )}
      <AgentModeToggle task={task} />
      {(canSteer || isNarrow) && (
        <Menu
          label="More actions"
          items={[
            isNarrow && pausing,
            isNarrow && { label: "Rewind", icon: History, onSelect: () => navigate(rewind) },
            ...(canSteer ? steering : []),
          ]}
        />
      )}
      {asks === "cancel" && (
        <Confirm
          title="Cancel this task?"
          action="Cancel task"
          run={() => api.POST("/api/v1/tasks/{id}/cancel", at(task))}
          onClose={() => ask(null)}
        >
          It stops at once, and cannot be resumed or followed up. Its history and files are kept.
          {task.children.length > 0 && " The tasks that it handed over are cancelled with it."}
        </Confirm>
      )}
      {asks === "delete" && (
        <Confirm
          title="Delete this task?"
          action="Delete task"
          run={() => api.DELETE("/api/v1/tasks/{id}", at(task)).then(() => navigate("/", { replace: true }))}
          onClose={() => ask(null)}
        >
          {!hasEnded(task) && "It stops at once. "}Its files and screenshots are removed. This cannot be
          undone.
        </Confirm>
      )}
      {failed && (
        <Dialog title="That did not work" onClose={failed.reset}>
          <Problem error={failed.error} />
        </Dialog>
      )}
    </>
  );
}
