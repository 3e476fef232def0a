import { useQuery } from "@tanstack/react-query";
import { api, body } from "../../api/http";

const POLL_MS = 1500;

/** What the desktop that was opened at version `openedAt` listens on. */
export function usePorts(id: string, openedAt: number | null, isWanted: boolean) {
  return useQuery({
    queryKey: ["ports", id, openedAt],
    queryFn: async ({ signal }) => {
      const { items } = await body(api.GET("/api/v1/tasks/{id}/ports", { params: { path: { id } }, signal }));
      return items.map(({ port }) => port);
    },
    enabled: isWanted && openedAt !== null,
    refetchInterval: POLL_MS,
  });
}
