import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, body } from "../../api/http";
import type { paths } from "../../api/schema";
import { newer, useLiveTasks } from "../../api/useLiveTasks";
import { useRefresh } from "../../api/useRefresh";

/** One page of the tasks that match, kept live. */
export function useFoundTasks(query: paths["/api/v1/tasks"]["get"]["parameters"]["query"]) {
  const found = useQuery({
    queryKey: ["history", query],
    queryFn: ({ signal }) => body(api.GET("/api/v1/tasks", { params: { query }, signal })),
    placeholderData: keepPreviousData,
  });
  const live = useLiveTasks();
  const standing = [...live.tasks.values()].map((task) => task.id + task.status + task.workspace);
  useRefresh("history", `${live.deleted.size} ${standing}`, 300);
  const tasks = found.data?.items
    .filter(({ id }) => !live.deleted.has(id))
    .map((task) => newer(task, live.tasks.get(task.id)));
  return { found, tasks };
}
