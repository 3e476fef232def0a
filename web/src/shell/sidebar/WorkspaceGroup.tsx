import { Bot as BotIcon, ChevronRight, SquarePen } from "lucide-react";
import { Link, useLocation } from "wouter";
import { type Bot, useMay, type Workspace } from "../../api/team";
import { useLiveTasks, waitingOf } from "../../api/useLiveTasks";
import { usesOf } from "../../team/quotas";
import { IconButton } from "../../ui/Button";
import { Meter } from "../../ui/Meter";
import { BotList } from "./BotList";
import { Handle } from "./Movable";
import { type Item, moveBeside, moveInto } from "./moving";
import sidebar from "./Sidebar.module.css";
import { TaskLists } from "./TaskLists";
import styles from "./Team.module.css";
import { useDrop } from "./useDrop";

export const itemOfWorkspace = ({ id, name, position }: Workspace): Item => ({
  kind: "workspace",
  id,
  name,
  workspace: id,
  position,
  list: "Workspaces",
});

type Props = { workspace: Workspace; among: Item[]; bots: Bot[]; isFolded: boolean; onFold: () => void };

export function WorkspaceGroup({ workspace, among, bots, isFolded, onFold }: Props) {
  const { id, name } = workspace;
  const [path, go] = useLocation();
  const may = useMay();
  const item = itemOfWorkspace(workspace);
  const waiting = useLiveTasks((live) => waitingOf(live).filter((task) => task.workspace === id).length);
  const drop = useDrop((dragged, side) => {
    if (dragged.kind !== "workspace") {
      return dragged.workspace === id ? undefined : { mark: "into", move: moveInto(dragged, workspace) };
    }
    return { mark: side, move: moveBeside(dragged, item, side, among) };
  });
  return (
    <section aria-label={`Workspace ${name}`} className={`${styles.group} ${styles.target}`} {...drop}>
      <Handle
        item={item}
        among={among}
        actions={[
          may("operator", id) && {
            label: "New task",
            icon: SquarePen,
            onSelect: () => go(`/?workspace=${id}`),
          },
          may("admin", id) && {
            label: "New bot",
            icon: BotIcon,
            onSelect: () => go(`/bots/new?workspace=${id}`),
          },
        ]}
      >
        <IconButton
          icon={ChevronRight}
          label={`Contents of ${name}`}
          className={styles.fold}
          aria-expanded={!isFolded}
          onClick={onFold}
        />
        <Link
          href={`/workspaces/${id}`}
          className={`${sidebar.row} ${styles.title}`}
          draggable={false}
          aria-current={path === `/workspaces/${id}` ? "page" : undefined}
          title={name}
        >
          <span className={sidebar.name}>{name}</span>{" "}
          {isFolded && waiting > 0 && (
            <span className={sidebar.count}>
              {waiting}
              <span className="visually-hidden"> waiting for you</span>
            </span>
          )}
        </Link>
      </Handle>
      <Use workspace={workspace} isBrief={isFolded} />
      {!isFolded && (
        <div className={styles.contents}>
          <BotList bots={bots} />
          <TaskLists workspace={id} isAlone={false} />
        </div>
      )}
    </section>
  );
}

function Use({ workspace, isBrief }: { workspace: Workspace; isBrief: boolean }) {
  const uses = usesOf(workspace);
  const saysNothing = uses.every(({ used, quota }) => !used && quota === null);
  if (saysNothing || (isBrief && !workspace.held_back)) return null;
  return (
    <div className={styles.use}>
      {!isBrief && (
        <dl>
          {uses.map(({ short, used, quota, shown, isFull }) => (
            <div key={short}>
              <dt>{short}</dt>
              <dd>
                {shown(used)}
                {quota !== null && `/${shown(quota)}`}
                {quota !== null && <Meter value={used} max={quota} warns={isFull} />}
              </dd>
            </div>
          ))}
        </dl>
      )}
      {workspace.held_back && <p>{workspace.held_back}</p>}
    </div>
  );
}
