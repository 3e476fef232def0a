import { useLiveTasks } from "../api/useLiveTasks";
import { useRefresh } from "../api/useRefresh";

/** Bots' states and workspaces' use follow from their tasks, so they are fetched again when those change. */
export function TeamRefresher() {
  const standing = useLiveTasks(({ tasks }) =>
    [...tasks.values()]
      .map((task) => [
        task.status,
        task.reason,
        task.workspace,
        task.computer,
        task.turns,
        task.remembering,
        task.usage.usd,
      ])
      .join(),
  );
  useRefresh("team", standing, 1000);
  return null;
}
