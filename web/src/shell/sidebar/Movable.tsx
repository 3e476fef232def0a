import { ArrowDown, ArrowUp, FolderInput } from "lucide-react";
import { type ReactNode, useContext } from "react";
import { Menu, type MenuItem } from "../../ui/Menu";
import { type Item, keyOf, type Move, Moving, moveBeside, moveInto } from "./moving";
import styles from "./Team.module.css";
import { useDrop } from "./useDrop";

type Props = { item: Item; among: Item[]; actions?: (MenuItem | false)[]; children: ReactNode };

export const menuIdOf = (item: Item) => `menu-${keyOf(item)}`;

/** A row to drag, with a menu that makes the same moves by keyboard or by touch. */
export function Handle({ item, among, actions = [], children }: Props) {
  const { dragged, setDragged, start, mayMove, workspaces } = useContext(Moving);
  const at = among.findIndex(({ id }) => id === item.id);
  const [above, below] = [among[at - 1], among[at + 1]];
  const elsewhere = workspaces.filter(
    ({ id }) => item.kind !== "workspace" && id !== item.workspace && mayMove(item, id),
  );
  const isOrdered = among.length > 1 && mayMove(item, item.workspace);
  const doing = (move?: Move | null) => ({ disabled: !move, onSelect: () => move && start(move) });
  const groups: (MenuItem | false)[][] = [
    actions,
    [
      isOrdered && {
        label: "Move up",
        icon: ArrowUp,
        ...doing(above && moveBeside(item, above, "before", among)),
      },
      isOrdered && {
        label: "Move down",
        icon: ArrowDown,
        ...doing(below && moveBeside(item, below, "after", among)),
      },
    ],
    elsewhere.map((to) => ({ label: `Move to ${to.name}`, icon: FolderInput, ...doing(moveInto(item, to)) })),
  ];
  const choices = groups
    .map((group) => group.filter((choice) => choice !== false))
    .filter((group) => group.length)
    .flatMap((group, nth) => group.map((choice, index) => ({ ...choice, divided: nth > 0 && !index })));
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the menu does all that a drag does.
    <div
      className={styles.handle}
      draggable={isOrdered || elsewhere.length > 0}
      data-dragged={dragged !== null && keyOf(dragged) === keyOf(item)}
      onDragStart={({ dataTransfer }) => {
        dataTransfer.effectAllowed = "move";
        dataTransfer.setData("application/x-deskhand", keyOf(item)); // Some browsers drag nothing without data.
        setDragged(item);
      }}
      onDragEnd={() => setDragged(null)}
    >
      {children}
      {choices.length > 0 && (
        <Menu id={menuIdOf(item)} label={`Options for ${item.kind} ${item.name}`} items={choices} />
      )}
    </div>
  );
}

/** A bot or a task, beside which another of its list can be dropped. */
export function Movable(props: Props) {
  const { item, among } = props;
  const drop = useDrop((dragged, side) =>
    dragged.list === item.list ? { mark: side, move: moveBeside(dragged, item, side, among) } : undefined,
  );
  return (
    <li className={styles.target} {...drop}>
      <Handle {...props} />
    </li>
  );
}
