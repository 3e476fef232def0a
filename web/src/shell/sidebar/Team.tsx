import { Archive, Bot as BotIcon, FolderPlus, Plus, X } from "lucide-react";
import { useEffect, useId, useRef, useState } from "react";
import { Link, useLocation } from "wouter";
import { DEFAULT, EVERY, useBots, useMay, useWorkspaces, type Workspace } from "../../api/team";
import { withTaskNames } from "../../team/refusals";
import { IconButton } from "../../ui/Button";
import { Menu } from "../../ui/Menu";
import { Problem } from "../../ui/States";
import { useStored } from "../../ui/useStored";
import { BotList } from "./BotList";
import { menuIdOf } from "./Movable";
import { type Item, type Move, Moving, placed, useMoves } from "./moving";
import sidebar from "./Sidebar.module.css";
import { TaskLists } from "./TaskLists";
import styles from "./Team.module.css";
import { itemOfWorkspace, WorkspaceGroup } from "./WorkspaceGroup";

const hasNoQuota = ({ quotas }: Workspace) => Object.values(quotas).every((quota) => quota === null);

export function Team() {
  const heading = useId();
  const may = useMay();
  const [found, foundBots] = [useWorkspaces(), useBots()];
  const { sending, underWay, start } = useMoves();
  const [dragged, setDragged] = useState<Item | null>(null);
  const [folded, setFolded] = useStored<string[]>("workspaces-folded", []);
  const follow = useFollowingFocus(underWay);

  const workspaces = placed("workspace", found.data ?? [], underWay).filter(({ archived }) => !archived);
  const bots = placed("bot", foundBots.data ?? [], underWay);
  const among = workspaces.map(itemOfWorkspace);
  const isPlain =
    workspaces.length === 1 && workspaces.every((only) => only.id === DEFAULT && hasNoQuota(only));
  const botsIn = (id: string) => bots.filter(({ workspace }) => workspace === id);
  const unfolded = (id: string) => folded.filter((each) => each !== id);

  const mayMove = ({ kind, id, workspace: from }: Item, to: string) => {
    if (kind === "workspace") return may("admin", id);
    if (kind === "bot" && id === DEFAULT) return to === DEFAULT && may("admin", EVERY);
    if (bots.some((bot) => bot.id === id && bot.coordinator)) return may("admin", EVERY);
    return [from, to].every((each) => may(kind === "bot" ? "admin" : "operator", each));
  };
  const move = (made: Move) => {
    if (made.item.kind !== "workspace") setFolded(unfolded(made.to.workspace));
    follow(made.item);
    start(made);
  };
  return (
    <Moving value={{ underWay, start: move, dragged, setDragged, mayMove, workspaces }}>
      <div className={styles.heading}>
        <h2 id={heading}>Agents &amp; Workspaces</h2>
        <AddMenu />
      </div>
      <p aria-live="polite" className="visually-hidden">
        {sending.isSuccess && `Moved ${sending.variables.item.name} ${sending.variables.where}.`}
      </p>
      {sending.error && (
        <div className={styles.refusal}>
          <Problem error={withTaskNames(sending.error)} />
          <IconButton icon={X} label="Dismiss" onClick={sending.reset} />
        </div>
      )}
      <section aria-labelledby={heading} className={styles.team}>
        {!found.data && <Problem error={found.error} />}
        {isPlain ? (
          <div className={styles.contents}>
            <BotList bots={botsIn(DEFAULT)} />
            <TaskLists workspace={DEFAULT} isAlone />
          </div>
        ) : (
          workspaces.map((workspace) => {
            const isFolded = folded.includes(workspace.id);
            return (
              <WorkspaceGroup
                key={workspace.id}
                workspace={workspace}
                among={among}
                bots={botsIn(workspace.id)}
                isFolded={isFolded}
                onFold={() => setFolded(isFolded ? unfolded(workspace.id) : [...folded, workspace.id])}
              />
            );
          })
        )}
        <Archived workspaces={found.data?.filter(({ archived }) => archived) ?? []} />
      </section>
    </Moving>
  );
}

/** A row loses the focus when it moves, and again if it is put back. This returns it to the row's menu. */
function useFollowingFocus(underWay: Move[]) {
  const followed = useRef<string>(undefined);
  useEffect(() => {
    if (followed.current && document.activeElement === document.body) {
      document.getElementById(followed.current)?.focus();
    }
    if (!underWay.length) followed.current = undefined;
  }, [underWay]);
  return (item: Item) => {
    followed.current = document.activeElement?.id === menuIdOf(item) ? menuIdOf(item) : undefined;
  };
}

function AddMenu() {
  const [, go] = useLocation();
  const may = useMay();
  if (!may("admin")) return null;
  return (
    <Menu
      label="Add a bot or a workspace"
      icon={Plus}
      items={[
        { label: "New bot", icon: BotIcon, onSelect: () => go("/bots/new") },
        may("admin", EVERY) && {
          label: "New workspace",
          icon: FolderPlus,
          onSelect: () => go("/workspaces/new"),
        },
      ]}
    />
  );
}

function Archived({ workspaces }: { workspaces: Workspace[] }) {
  const [path] = useLocation();
  if (!workspaces.length) return null;
  return (
    <details className={styles.archived}>
      <summary className={sidebar.row}>
        <Archive aria-hidden />
        <span className={sidebar.name}>Archived</span>{" "}
        <span className={sidebar.cost}>{workspaces.length}</span>
      </summary>
      <ul aria-label="Archived workspaces">
        {workspaces.map(({ id, name }) => (
          <li key={id}>
            <Link
              href={`/workspaces/${id}`}
              className={`${sidebar.row} ${sidebar.rest}`}
              aria-current={path === `/workspaces/${id}` ? "page" : undefined}
            >
              {name}
            </Link>
          </li>
        ))}
      </ul>
    </details>
  );
}
