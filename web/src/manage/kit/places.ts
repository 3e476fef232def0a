import { useSearchParams } from "wouter";
import { DEFAULT, EVERY, type Level, useMay, useOpenWorkspaces, useWorkspaces } from "../../api/team";

/** The workspace that the page's address narrows it to. */
export const useWithin = () => useSearchParams()[0].get("workspace") ?? undefined;

export function useWorkspaceName() {
  const all = useWorkspaces().data;
  return (id: string) =>
    id === EVERY ? "all workspaces" : (all?.find((each) => each.id === id)?.name ?? id);
}

/** Says where something is, unless there is only one place for it to be. */
export function useWhere() {
  const hasSeveral = (useWorkspaces().data?.length ?? 0) > 1;
  const name = useWorkspaceName();
  return (id: string) => (hasSeveral || id === EVERY) && `In ${name(id)}`;
}

/** Where the person can make something, and the likeliest of those. With `every`, also in all at once. */
export function usePlaces(level: Level, { every = false } = {}) {
  const options = useOpenWorkspaces(level).map(({ id, name }): [string, string] => [id, name]);
  if (useMay()(level, EVERY) && every) options.push([EVERY, "All workspaces"]);
  const ids = options.map(([id]) => id);
  const usual = [useWithin(), DEFAULT].find((id) => id && ids.includes(id)) ?? ids[0] ?? DEFAULT;
  return { options, usual };
}
