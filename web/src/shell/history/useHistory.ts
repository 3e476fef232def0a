import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useSearchParams } from "wouter";
import { api, body } from "../../api/http";
import { newer, useLiveTasks } from "../../api/useLiveTasks";
import { useRefresh } from "../../api/useRefresh";

const PAGE_SIZE = 25;

export const FILTERS = [
  ["", "All", undefined],
  ["active", "Active", "PENDING,IN_PROGRESS"],
  ["waiting", "Needs you", "PAUSED,NEEDS_HELP,NEEDS_REVIEW"],
  ["completed", "Completed", "COMPLETED"],
  ["failed", "Failed", "FAILED"],
  ["cancelled", "Cancelled", "CANCELLED"],
] as const;

type Place = { q: string; status: string; cursor: string };

/** The page of tasks that the address asks for, kept live, and the ways to another. */
export function useHistory() {
  const [params, setParams] = useSearchParams();
  const [status, , statuses] = FILTERS.find(([name]) => name === params.get("status")) ?? FILTERS[0];
  const place: Place = { q: params.get("q") ?? "", status, cursor: params.get("cursor") ?? "" };
  const query = { q: place.q.trim() || undefined, status: statuses, cursor: place.cursor || undefined };
  const found = useQuery({
    queryKey: ["history", query],
    queryFn: ({ signal }) =>
      body(api.GET("/api/v1/tasks", { params: { query: { ...query, limit: PAGE_SIZE } }, signal })),
    placeholderData: keepPreviousData,
  });

  const live = useLiveTasks();
  const standing = [...live.tasks.values()].map((task) => task.id + task.status);
  useRefresh("history", `${live.deleted.size} ${standing}`, 300);
  const tasks = found.data?.items
    .filter(({ id }) => !live.deleted.has(id))
    .map((task) => newer(task, live.tasks.get(task.id)));

  // A cursor only leads on, so the way back is kept with the browser's entry for the page.
  const trail: string[] = history.state?.trail ?? [];
  const go = (to: Partial<Place>, trail: string[] = [], replace = false) => {
    const filled = Object.entries({ ...place, cursor: "", ...to }).filter(([, value]) => value);
    setParams(filled, { replace, state: { trail } });
  };
  const next = found.isPlaceholderData ? null : found.data?.next;
  return {
    place,
    found,
    tasks,
    search: (q: string) => go({ q }, [], Boolean(place.q && q)),
    filter: (status: string) => go({ status }),
    clear: () => go({ q: "", status: "" }),
    older: next ? () => go({ cursor: next }, [...trail, place.cursor]) : undefined,
    newer: place.cursor ? () => go({ cursor: trail.at(-1) ?? "" }, trail.slice(0, -1)) : undefined,
    knowsWayBack: trail.length > 0 || !place.cursor,
  };
}
