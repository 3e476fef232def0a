import { useQuery } from "@tanstack/react-query";
import { api, body } from "../api/http";
import type { Task } from "../api/types";

/** A task with no session starts one, named by its own id. */
export const sessionOf = (task: Task) => task.session ?? task.id;

export const nextTaskPath = (task: Task) =>
  `/?${new URLSearchParams({ bot: task.bot, workspace: task.workspace, session: sessionOf(task) })}`;

/** One that is named by an id is told by the start of it. */
export const sessionLabel = (name: string) => (/^[\da-f-]{32,36}$/.test(name) ? name.slice(0, 8) : name);

/** The id of the computer that a person chose for the session. */
export function useSessionComputer(name: string, workspace: string): string | null {
  const params = { path: { name }, query: { workspace } };
  const { data } = useQuery({
    queryKey: ["session-computer", workspace, name],
    queryFn: () => body(api.GET("/api/v1/sessions/{name}", { params })),
    enabled: name !== "",
    gcTime: 0,
  });
  return data?.computer ?? null;
}
