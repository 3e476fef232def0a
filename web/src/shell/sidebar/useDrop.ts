import { type DragEvent, useContext, useState } from "react";
import { type Item, type Move, Moving } from "./moving";

export type Drop = { mark: "before" | "after" | "into"; move: Move | null };

/** Props for where a row can be let go. Where `dropOf` gives nothing, what is around it is asked. */
export function useDrop(dropOf: (dragged: Item, side: "before" | "after") => Drop | undefined) {
  const { dragged, setDragged, start, mayMove } = useContext(Moving);
  const [mark, setMark] = useState<Drop["mark"]>();

  const dropAt = (event: DragEvent) => {
    if (!dragged || event.defaultPrevented) return undefined;
    const { top, height } = event.currentTarget.getBoundingClientRect();
    const drop = dropOf(dragged, event.clientY < top + height / 2 ? "before" : "after");
    if (!drop || (drop.move && !mayMove(dragged, drop.move.to.workspace))) return undefined;
    event.preventDefault();
    return drop;
  };
  const hover = (event: DragEvent) => {
    const drop = dropAt(event);
    setMark(drop?.move ? drop.mark : undefined);
  };
  return {
    "data-drop": dragged ? mark : undefined,
    onDragEnter: hover,
    onDragOver: hover,
    onDragLeave: ({ currentTarget, relatedTarget }: DragEvent) => {
      if (!currentTarget.contains(relatedTarget as Node | null)) setMark(undefined);
    },
    onDrop: (event: DragEvent) => {
      const move = dropAt(event)?.move;
      setMark(undefined);
      if (!move) return;
      setDragged(null); // A row that leaves its list is gone before it can hear that the drag ended.
      start(move);
    },
  };
}
