import { SquarePen, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link, useLocation, useSearchParams } from "wouter";
import { api, body } from "../../api/http";
import {
  type Bot,
  DEFAULT,
  EVERY,
  refreshTeam,
  useBots,
  useMay,
  useOpenWorkspaces,
  useWorkspaces,
} from "../../api/team";
import { Confirm } from "../../chat/header/Confirm";
import { PageBody } from "../../shell/PageBody";
import { PageHeader } from "../../shell/PageHeader";
import { buttonClass, IconButton } from "../../ui/Button";
import { BotIcon, BotState } from "../BotState";
import { LatestTasks } from "../LatestTasks";
import { Missing } from "../Missing";
import styles from "../pages.module.css";
import { namingTasks } from "../refusals";
import { SetupForm } from "../SetupForm";
import { useEdits } from "../useEdits";
import { BotFields } from "./BotFields";
import { type BotValues, blankBot } from "./values";

export function BotPage({ id }: { id: string }) {
  const [bots, workspaces] = [useBots(), useWorkspaces()];
  const bot = bots.data?.find((each) => each.id === id);
  if (!workspaces.data) return <Missing kind="bot" list={workspaces} />;
  if (id === "new") return <NewBot />;
  return bot ? <KnownBot bot={bot} /> : <Missing kind="bot" list={bots} />;
}

function NewBot() {
  const [, go] = useLocation();
  const [params] = useSearchParams();
  const open = useOpenWorkspaces("admin");
  const first = open.find(({ id }) => id === params.get("workspace")) ?? open[0];
  const editing = useEdits(`bot.new.${first?.id}`, blankBot(first?.id ?? DEFAULT));
  const create = async () => {
    const bot = await body(api.POST("/api/v1/bots", { body: editing.values }));
    await refreshTeam();
    go(`/bots/${bot.id}`, { replace: true });
    editing.discard();
  };
  return (
    <>
      <PageHeader title="New bot" />
      <PageBody>
        <SetupForm
          {...editing}
          creates="Create bot"
          whyNot={first ? null : "Only an admin of a workspace can create a bot."}
          save={create}
        >
          <BotFields {...editing} />
        </SetupForm>
      </PageBody>
    </>
  );
}

function KnownBot({ bot }: { bot: Bot }) {
  const [, go] = useLocation();
  const may = useMay();
  const workspace = useWorkspaces().data?.find(({ id }) => id === bot.workspace);
  const editing = useEdits<BotValues>(`bot.${bot.id}`, bot);
  const [isDoomed, setDoomed] = useState(false);
  const [params, isDefault] = [{ path: { id: bot.id } }, bot.id === DEFAULT];
  const reachesAll = isDefault || bot.coordinator;
  const isAdmin = may("admin", reachesAll ? EVERY : bot.workspace);
  const whyNot = !isAdmin
    ? `Only an admin of ${reachesAll ? "all workspaces" : "its workspace"} can change this bot.`
    : workspace?.archived
      ? "Its workspace is archived, so it cannot be changed."
      : null;

  const save = async () => {
    await api.PATCH("/api/v1/bots/{id}", { params, body: editing.edits });
    await refreshTeam();
    editing.discard();
  };
  const remove = async () => {
    await api.DELETE("/api/v1/bots/{id}", { params }).catch(namingTasks);
    editing.discard();
    go(`/workspaces/${bot.workspace}`, { replace: true });
    await refreshTeam();
  };
  return (
    <>
      <PageHeader title={bot.name}>
        {isAdmin && !isDefault && (
          <IconButton icon={Trash2} label="Delete bot" onClick={() => setDoomed(true)} />
        )}
        {may("operator", bot.workspace) && !workspace?.archived && (
          <Link href={`/?bot=${bot.id}`} className={buttonClass()}>
            <SquarePen aria-hidden /> Give it a task
          </Link>
        )}
      </PageHeader>
      <PageBody>
        <p className={styles.about}>
          <BotIcon bot={bot} />
          {isDefault ? (
            <span>It takes every task that names no bot, in all workspaces.</span>
          ) : (
            <span>
              {bot.coordinator ? "A coordinator" : "A bot"} in{" "}
              <Link href={`/workspaces/${bot.workspace}`}>{workspace?.name}</Link>
            </span>
          )}
          <BotState bot={bot} />
        </p>
        <LatestTasks of={{ bot: bot.id }} />
        <SetupForm {...editing} whyNot={whyNot} save={save}>
          <BotFields {...editing} saved={bot} />
        </SetupForm>
      </PageBody>
      {isDoomed && (
        <Confirm title={`Delete ${bot.name}?`} action="Delete" run={remove} onClose={() => setDoomed(false)}>
          Its finished tasks stay in the history, and its computers stay in the workspace.
        </Confirm>
      )}
    </>
  );
}
