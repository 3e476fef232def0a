import { useBots, useMay, useWorkspaces } from "../../api/team";
import { useComputers } from "../../api/useComputers";
import { useSessionComputer } from "../session";

type Wish = { bot: string; workspace: string; session: string };

const named = <Each extends { id: string; name: string }>(all: Each[], wanted: string) =>
  all.find(({ id }) => id === wanted) ?? all.find(({ name }) => name.toLowerCase() === wanted.toLowerCase());

/** What a person can choose from, and what the gateway would make of the choices so far. */
export function useAssigned(wish: Wish) {
  const may = useMay();
  const listed = useWorkspaces().data;
  const workspaces = listed?.filter(({ id, archived }) => !archived && may("operator", id)) ?? [];
  const bots =
    useBots().data?.filter((each) => each.id === "default" || named(workspaces, each.workspace)) ?? [];
  const bot = named(bots, wish.bot || "default");
  const usual =
    named(workspaces, bot?.id === "default" ? "default" : (bot?.workspace ?? "default")) ?? workspaces[0];
  const workspace = wish.workspace
    ? (named(workspaces, wish.workspace)?.id ?? wish.workspace)
    : (usual?.id ?? "default");

  const here = useComputers().data?.filter((each) => each.name && each.workspace === workspace) ?? [];
  const own = bot?.computers.flatMap((id) => here.find((each) => each.id === id) ?? []) ?? [];
  const computers = own.length ? own : here;
  const chosenId = useSessionComputer(wish.session.trim(), workspace);
  const sessionComputer = computers.find(({ id }) => id === chosenId)?.name;
  return {
    workspaces,
    bots,
    workspace,
    /** A bot's own is left to the gateway, since these lists may be behind. */
    workspaceToName: wish.workspace || (bot?.id === "default" && usual) ? workspace : null,
    bot: bot?.id ?? wish.bot,
    isBarred: listed !== undefined && workspaces.length === 0,
    computers: computers.flatMap(({ name }) => name ?? []),
    sessionComputer,
    usualComputer:
      (sessionComputer && `${sessionComputer} (the session’s)`) ??
      (own[0] ? `${own[0].name} (the bot’s)` : bot?.throwaway === false ? "No computer" : "Fresh computer"),
  };
}

export type Assigned = ReturnType<typeof useAssigned>;

/** Those of other workspaces say where they are from. */
export const botChoices = ({ bots, workspaces, workspace }: Assigned) =>
  bots.map(({ id, name, workspace: home }): [string, string] => {
    if (id === "default") return [id, name === "default" ? "Default bot" : name];
    return [id, home === workspace ? name : `${name} (${named(workspaces, home)?.name})`];
  });

/** A bot brings its workspace, and a computer does not follow into another. */
export function withBot({ bots, workspace }: Assigned, bot: string) {
  return {
    bot,
    workspace: bot === "default" ? workspace : (named(bots, bot)?.workspace ?? workspace),
    computer: "",
  };
}
