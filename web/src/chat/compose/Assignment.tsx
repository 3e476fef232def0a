import { Bot, Folder, Layers, X } from "lucide-react";
import { IconButton } from "../../ui/Button";
import { sessionLabel } from "../session";
import { Chip } from "./Chip";
import type { Editing } from "./draft";
import styles from "./Options.module.css";
import { type Assigned, botChoices, withBot } from "./useAssigned";

/** Who does the task, where, and after what. Each part is there only when there is a choice. */
export function Assignment({ draft, edit, assigned }: Editing & { assigned: Assigned }) {
  const { bots, bot, workspaces, workspace, sessionComputer } = assigned;
  const session = draft.session.trim();
  const hasBots = bots.some(({ id }) => id !== bot);
  const hasWorkspaces = workspaces.some(({ id }) => id !== workspace);
  if (!hasBots && !hasWorkspaces && !session) return null;
  return (
    <div className={styles.options}>
      {hasBots && (
        <Chip
          label="Bot"
          icon={Bot}
          value={bot}
          isSet
          choices={botChoices(assigned)}
          onChange={(id) => edit(withBot(assigned, id))}
        />
      )}
      {hasWorkspaces && (
        <Chip
          label="Workspace"
          icon={Folder}
          value={workspace}
          isSet
          choices={workspaces.map(({ id, name }) => [id, name])}
          onChange={(id) => edit({ workspace: id, computer: "" })}
        />
      )}
      {session && (
        <div className={styles.session}>
          <Layers aria-hidden />
          <span>
            Session {sessionLabel(session)}
            {sessionComputer && !draft.computer && `, on ${sessionComputer}`}
          </span>
          <IconButton icon={X} label="Leave the session" onClick={() => edit({ session: "" })} />
        </div>
      )}
    </div>
  );
}
