import { useMutation } from "@tanstack/react-query";
import { type MouseEvent, type ReactNode, useMemo } from "react";
import { Link, useLocation } from "wouter";
import { api } from "../api/http";
import type { Task } from "../api/types";
import { Mentions } from "../text/mentions";
import { Problem } from "../ui/States";
import { sessionOf } from "./session";
import { useCanSteer } from "./useCanSteer";

/** In the reports within it, a bot's computer is a link that switches the task's session to it. */
export function ComputerLinks({ task, children }: { task: Task; children: ReactNode }) {
  const [, navigate] = useLocation();
  const canSteer = useCanSteer(task);
  const { id: taskId, workspace, computers } = task;
  const name = sessionOf(task);
  const { mutate, error } = useMutation({
    mutationFn: (computer: string) =>
      api.PUT("/api/v1/sessions/{name}", { params: { path: { name } }, body: { computer, workspace } }),
    onSuccess: (_, computer) => navigate(`/computers/${computer}?task=${taskId}`),
  });
  const mentions = useMemo(() => {
    const show = (written: string) => {
      const computer = computers.find((each) => each.name.toLowerCase() === written.toLowerCase());
      if (!computer) return written;
      const choose = (event: MouseEvent) => {
        event.preventDefault();
        mutate(computer.id);
      };
      return (
        <Link
          href={`/computers/${computer.id}?task=${taskId}`}
          title={`Show ${computer.name}${canSteer ? ", and use it for this session’s next task" : ""}`}
          onClick={canSteer ? choose : undefined}
        >
          {written}
        </Link>
      );
    };
    return { names: computers.map((each) => each.name), show };
  }, [computers, taskId, canSteer, mutate]);
  return (
    <Mentions value={mentions}>
      {children}
      <Problem error={error} />
    </Mentions>
  );
}
