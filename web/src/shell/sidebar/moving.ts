import { useMutation } from "@tanstack/react-query";
import { createContext, useState } from "react";
import { api, body } from "../../api/http";
import { refreshTeam } from "../../api/team";
import { noteTask } from "../../api/useLiveTasks";

export type Place = { workspace: string; position: number };
/** A row that can be moved. It can be put in order only among those of its `list`. */
export type Item = Place & { kind: "workspace" | "bot" | "task"; id: string; name: string; list: string };
/** `where` ends the sentence "Moved it …". */
export type Move = { item: Item; to: Place; where: string };

export const keyOf = ({ kind, id }: Pick<Item, "kind" | "id">) => `${kind}-${id}`;
export const byPosition = (a: { position: number }, b: { position: number }) => a.position - b.position;

/** The move that puts `item` just before or after `neighbour`, unless it is there already. */
export function moveBeside(
  item: Item,
  neighbour: Item,
  side: "before" | "after",
  among: Item[],
): Move | null {
  const step = side === "before" ? -1 : 1;
  const beyond = among[among.findIndex(({ id }) => id === neighbour.id) + step];
  if (item.id === neighbour.id || item.id === beyond?.id) return null;
  const position = beyond ? (neighbour.position + beyond.position) / 2 : neighbour.position + step;
  return { item, to: { workspace: neighbour.workspace, position }, where: `${side} ${neighbour.name}` };
}

export const moveInto = (item: Item, { id, name }: { id: string; name: string }): Move => ({
  item,
  to: { workspace: id, position: item.position },
  where: `to ${name}`,
});

async function send({ item: { kind, id }, to }: Move) {
  const params = { path: { id } };
  if (kind === "task") noteTask(await body(api.POST("/api/v1/tasks/{id}/move", { params, body: to })));
  else if (kind === "bot") await api.PATCH("/api/v1/bots/{id}", { params, body: to });
  else await api.PATCH("/api/v1/workspaces/{id}", { params, body: { position: to.position } });
  await refreshTeam();
}

/** A move shows at once, and stops showing if the server refuses it. */
export function useMoves() {
  const [underWay, setUnderWay] = useState<Move[]>([]);
  const sending = useMutation({
    scope: { id: "moves" }, // One at a time, in the order in which they were made.
    mutationFn: send,
    onSettled: (_, __, move) => setUnderWay((moves) => moves.filter((each) => each !== move)),
  });
  return {
    sending,
    underWay,
    start: (move: Move) => {
      setUnderWay((moves) => [...moves, move]);
      sending.mutate(move);
    },
  };
}

/** The things as they will stand after the moves, in order. */
export function placed<Thing extends { id: string; position: number }>(
  kind: Item["kind"],
  things: Thing[],
  moves: Move[],
): Thing[] {
  const placeOf = (id: string) => moves.findLast(({ item }) => item.kind === kind && item.id === id)?.to;
  return things
    .map((thing) => (placeOf(thing.id) ? { ...thing, ...placeOf(thing.id) } : thing))
    .sort(byPosition);
}

export const Moving = createContext({
  underWay: [] as Move[],
  start: (_: Move) => {},
  dragged: null as Item | null,
  setDragged: (_: Item | null) => {},
  mayMove: (_item: Item, _workspace: string): boolean => false,
  workspaces: [] as { id: string; name: string }[],
});
