import { useSearchParams } from "wouter";
import { useFoundTasks } from "./useFoundTasks";

const PAGE_SIZE = 25;

export const FILTERS = [
  ["", "All", undefined],
  ["active", "Active", "PENDING,IN_PROGRESS"],
  ["waiting", "Needs you", "PAUSED,NEEDS_HELP,NEEDS_REVIEW"],
  ["completed", "Completed", "COMPLETED"],
  ["failed", "Failed", "FAILED"],
  ["cancelled", "Cancelled", "CANCELLED"],
] as const;

export type Place = Record<"q" | "status" | "mine" | "workspace" | "bot" | "cursor", string>;

/** The page of tasks that the address asks for, kept live, and the ways to another. */
export function useHistory() {
  const [params, setParams] = useSearchParams();
  const [status, , statuses] = FILTERS.find(([name]) => name === params.get("status")) ?? FILTERS[0];
  const given = (name: keyof Place) => params.get(name) ?? "";
  const place: Place = {
    q: given("q"),
    status,
    mine: given("mine") === "true" ? "true" : "",
    workspace: given("workspace"),
    bot: given("bot"),
    cursor: given("cursor"),
  };
  const { found, tasks } = useFoundTasks({
    q: place.q.trim() || undefined,
    status: statuses,
    mine: place.mine ? true : undefined,
    workspace: place.workspace || undefined,
    bot: place.bot || undefined,
    cursor: place.cursor || undefined,
    limit: PAGE_SIZE,
  });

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
    filter: (to: Partial<Place>) => go(to),
    clear: () => setParams({}),
    older: next ? () => go({ cursor: next }, [...trail, place.cursor]) : undefined,
    newer: place.cursor ? () => go({ cursor: trail.at(-1) ?? "" }, trail.slice(0, -1)) : undefined,
    knowsWayBack: trail.length > 0 || !place.cursor,
  };
}
