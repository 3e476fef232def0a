import { useQuery } from "@tanstack/react-query";
import { api, body } from "./http";
import { queries } from "./queries";
import type { Schemas } from "./types";

export type Bot = Schemas["BotView"];
export type Workspace = Schemas["WorkspaceView"];

/** The id and the name of the bot and of the workspace that are always there. */
export const DEFAULT = "default";
/** In place of a workspace's id, all of them. */
export const EVERY = "*";

// What others change is in no feed. It shows within this time, or when the tab is shown again.
const CURRENT = { staleTime: 5000, refetchInterval: 60_000 };

/** Every item of a list that comes in pages. */
export async function allOf<Item>(
  list: (cursor?: string) => Promise<{ data?: { items: Item[]; next: string | null } }>,
): Promise<Item[]> {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await body(list(cursor));
    items.push(...page.items);
    cursor = page.next ?? undefined;
  } while (cursor);
  return items;
}

/** In the sidebar's order, archived ones included. */
export const useWorkspaces = () =>
  useQuery({
    queryKey: ["team", "workspaces"],
    queryFn: () => allOf((cursor) => api.GET("/api/v1/workspaces", { params: { query: { cursor } } })),
    ...CURRENT,
  });

export const useBots = () =>
  useQuery({
    queryKey: ["team", "bots"],
    queryFn: () => allOf((cursor) => api.GET("/api/v1/bots", { params: { query: { cursor } } })),
    ...CURRENT,
  });

export const refreshTeam = () => queries.invalidateQueries({ queryKey: ["team"] });

/** Who is signed in. The page shows nothing until this has been asked, and a change of roles asks again. */
export const useMe = () =>
  useQuery({ queryKey: ["me"], queryFn: () => body(api.GET("/api/v1/me")), retry: false, staleTime: 60_000 });

const LEVELS = ["viewer", "operator", "admin"] as const;
export type Level = (typeof LEVELS)[number];

/** Without a workspace, it asks whether there is any in which the person has that role. */
export type May = (level: Level, workspace?: string) => boolean;

export function useMay(): May {
  const roles = useMe().data?.roles ?? {};
  return (level, workspace) =>
    Object.entries(roles).some(
      ([where, role]) =>
        [EVERY, workspace ?? where].includes(where) && LEVELS.indexOf(role) >= LEVELS.indexOf(level),
    );
}

/** Those in which the person can make something that takes this role. */
export function useOpenWorkspaces(level: Level): Workspace[] {
  const may = useMay();
  return (useWorkspaces().data ?? []).filter(({ id, archived }) => !archived && may(level, id));
}
