import { Archive, Hourglass } from "lucide-react";
import { useLocation } from "wouter";
import { api, body } from "../../api/http";
import { EVERY, refreshTeam, useMay, useWorkspaces, type Workspace } from "../../api/team";
import { PageBody } from "../../shell/PageBody";
import { PageHeader } from "../../shell/PageHeader";
import { Meter } from "../../ui/Meter";
import { LatestTasks } from "../LatestTasks";
import { Missing } from "../Missing";
import styles from "../pages.module.css";
import { usesOf } from "../quotas";
import { SetupForm } from "../SetupForm";
import { useEdits } from "../useEdits";
import { Bots, Computers, Elsewhere } from "./Contents";
import { Lessons } from "./Lessons";
import { WorkspaceControls } from "./WorkspaceControls";
import { bodyOf, valuesOf, WorkspaceFields } from "./WorkspaceFields";

export function WorkspacePage({ id }: { id: string }) {
  const workspaces = useWorkspaces();
  const workspace = workspaces.data?.find((each) => each.id === id);
  if (id === "new") return <NewWorkspace />;
  return workspace ? (
    <KnownWorkspace workspace={workspace} />
  ) : (
    <Missing kind="workspace" list={workspaces} />
  );
}

function NewWorkspace() {
  const [, go] = useLocation();
  const editing = useEdits("workspace.new", valuesOf());
  const whyNot = useMay()("admin", EVERY) ? null : "Only an admin of all workspaces can create one.";
  const create = async () => {
    const workspace = await body(api.POST("/api/v1/workspaces", { body: bodyOf(editing.values) }));
    await refreshTeam();
    go(`/workspaces/${workspace.id}`, { replace: true });
    editing.discard();
  };
  return (
    <>
      <PageHeader title="New workspace" />
      <PageBody>
        <SetupForm {...editing} creates="Create workspace" whyNot={whyNot} save={create}>
          <WorkspaceFields {...editing} />
        </SetupForm>
      </PageBody>
    </>
  );
}

function KnownWorkspace({ workspace }: { workspace: Workspace }) {
  const { id, archived } = workspace;
  const editing = useEdits(`workspace.${id}`, valuesOf(workspace));
  const whyNot = !useMay()("admin", id)
    ? "Only an admin of this workspace can change it."
    : archived
      ? "Restore it to change it."
      : null;
  const save = async () => {
    await api.PATCH("/api/v1/workspaces/{id}", { params: { path: { id } }, body: bodyOf(editing.edits) });
    await refreshTeam();
    editing.discard();
  };
  return (
    <>
      <PageHeader title={workspace.name}>
        <WorkspaceControls workspace={workspace} />
      </PageHeader>
      <PageBody>
        {archived ? (
          <p className={styles.note}>
            <Archive aria-hidden /> It is archived: all in it can be read, and nothing added or changed.
          </p>
        ) : (
          <Use workspace={workspace} />
        )}
        <Elsewhere workspace={workspace} />
        <Bots workspace={workspace} />
        <LatestTasks of={{ workspace: id }} />
        <Lessons workspace={workspace} />
        <Computers workspace={workspace} />
        <SetupForm {...editing} whyNot={whyNot} save={save}>
          <WorkspaceFields {...editing} id={id} />
        </SetupForm>
      </PageBody>
    </>
  );
}

function Use({ workspace }: { workspace: Workspace }) {
  return (
    <>
      <dl className={styles.uses}>
        {usesOf(workspace).map(({ name, long, used, quota, shown, isFull }) => (
          <div key={name}>
            <dt>{long}</dt>
            <dd>
              <span>
                <b>{shown(used)}</b> {quota !== null && <small>of {shown(quota)}</small>}
              </span>
              {quota !== null && <Meter value={used} max={quota} warns={isFull} />}
            </dd>
          </div>
        ))}
      </dl>
      {workspace.held_back && (
        <p className={styles.note} data-warns>
          <Hourglass aria-hidden /> {workspace.held_back}
        </p>
      )}
    </>
  );
}
