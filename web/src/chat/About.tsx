import {
  Bot,
  CalendarClock,
  CornerLeftUp,
  Folder,
  GitFork,
  Layers,
  type LucideIcon,
  Repeat,
  SlidersHorizontal,
  Table,
  User,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { useWorkspaces } from "../api/team";
import { nameOf, type Task } from "../api/types";
import { useLiveTasks } from "../api/useLiveTasks";
import { useViewer } from "../api/useViewer";
import { actorWithin } from "../text/actors";
import { plural } from "../text/format";
import styles from "./About.module.css";
import { CallInput } from "./CallInput";
import { sessionLabel } from "./session";

function Fact({ icon: Icon, label, children }: { icon: LucideIcon; label: string; children: ReactNode }) {
  return (
    <li title={label}>
      <Icon aria-hidden />
      <span className="visually-hidden">{label}: </span>
      <span>{children}</span>
    </li>
  );
}

/** Whose task it is and where it came from. It is not there when nothing of that is set up. */
export function About({ task }: { task: Task }) {
  const { bot, workspace, asked_by, schedule, parent, session, params, play } = task;
  const viewer = useViewer();
  const [showsParams, setShowsParams] = useState(false);
  const workspaces = useWorkspaces().data;
  const parentTask = useLiveTasks(({ tasks }) => tasks.get(parent ?? ""));
  const paramCount = Object.keys(params).length;
  const isOthers = asked_by !== viewer && /^(owner$|token:)/.test(asked_by);
  const isPlaced = workspace !== "default" || (workspaces?.length ?? 0) > 1;
  if (
    bot === "default" &&
    !(isPlaced || isOthers || schedule || parent || task.forked_from || session || paramCount || play)
  )
    return null;
  return (
    <section className={styles.about} aria-label="About the task">
      <ul>
        {bot !== "default" && (
          <Fact icon={Bot} label="Bot">
            <Link href={`/bots/${bot}`}>{task.bot_name}</Link>
          </Fact>
        )}
        {isPlaced && (
          <Fact icon={Folder} label="Workspace">
            <Link href={`/workspaces/${workspace}`}>
              {workspaces?.find(({ id }) => id === workspace)?.name ?? "Its workspace"}
            </Link>
          </Fact>
        )}
        {isOthers && (
          <Fact icon={User} label="Person">
            Asked by {actorWithin(asked_by, viewer)}
          </Fact>
        )}
        {play && (
          <Fact icon={Repeat} label="Routine">
            <Link href={`/routines/${play.routine}?version=${play.version}`}>
              {play.name}, version {play.version}
            </Link>
          </Fact>
        )}
        {play?.batch && (
          <Fact icon={Table} label="Batch">
            <Link href={`/batches/${play.batch}`}>Row {play.row} of a batch</Link>
          </Fact>
        )}
        {schedule && (
          <Fact icon={CalendarClock} label="Schedule">
            <Link href={`/schedules?runs=${schedule}`}>Started by a schedule</Link>
          </Fact>
        )}
        {parent && (
          <Fact icon={CornerLeftUp} label="Handed over by">
            <Link href={`/tasks/${parent}`}>{parentTask ? nameOf(parentTask) : "Its parent task"}</Link>
          </Fact>
        )}
        {task.forked_from && (
          <Fact icon={GitFork} label="Origin">
            <Link href={`/tasks/${task.forked_from}/at/${task.forked_at}`}>Forked from another task</Link>
          </Fact>
        )}
        {session && (
          <Fact icon={Layers} label="Session">
            {sessionLabel(session)}
          </Fact>
        )}
        {paramCount > 0 && (
          <li>
            <SlidersHorizontal aria-hidden />
            <button type="button" aria-expanded={showsParams} onClick={() => setShowsParams(!showsParams)}>
              {plural(paramCount, "param")}
            </button>
          </li>
        )}
      </ul>
      {showsParams && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
        <section className={styles.params} aria-label="Params" tabIndex={0}>
          <CallInput call={{ input: params }} />
        </section>
      )}
    </section>
  );
}
