import { useQuery } from "@tanstack/react-query";
import { api, body } from "../../api/http";
import type { Task } from "../../api/types";

const LOOKED_BACK = 30;
const NO_MODEL = /^No model key|^\w+_(API_KEY|BASE_URL) /;

/** Whether it is the model that stopped the task. Only the log tells that from the agent's own question. */
export function useModelFault(task: Task): boolean {
  const query = { cursor: `${Math.max(task.version - LOOKED_BACK, 0)}` };
  const { data } = useQuery({
    queryKey: ["model-fault", task.id, task.reason],
    enabled: task.status === "NEEDS_HELP",
    queryFn: async () => {
      const params = { path: { id: task.id }, query };
      const { items } = await body(api.GET("/api/v1/tasks/{id}/events", { params }));
      return (
        items[items.findLastIndex(({ type }) => type === "help_needed") - 1]?.type === "model_call_failed"
      );
    },
  });
  return data === true || NO_MODEL.test(task.reason ?? "");
}
