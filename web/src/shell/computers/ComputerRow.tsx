import { Monitor, MonitorDot, ScreenShare, Trash2 } from "lucide-react";
import { Link } from "wouter";
import { useMay, useWorkspaces } from "../../api/team";
import { nameOf } from "../../api/types";
import type { Computer } from "../../api/useComputers";
import { useLiveTasks } from "../../api/useLiveTasks";
import { actorWithin } from "../../text/actors";
import { bytes, moment, percent } from "../../text/format";
import { buttonClass, IconButton } from "../../ui/Button";
import styles from "./ComputersPage.module.css";
import type { Machine } from "./useMachines";

const KINDS = {
  persistent: { label: "Persistent", icon: Monitor },
  attached: { label: "Attached screen", icon: ScreenShare },
  throwaway: { label: "Throw-away", icon: MonitorDot },
};
export const STATES = { idle: "Idle", in_use: "In use", offline: "Offline" };

export const nameOfComputer = ({ id, name }: Computer) => name ?? `Computer ${id.slice(0, 6)}`;

type Props = { computer: Computer; machine?: Machine; onDelete: () => void };

export function ComputerRow({ computer, machine, onDelete }: Props) {
  const { label: kind, icon: Icon } = KINDS[computer.kind];
  const name = nameOfComputer(computer);
  const workspaces = useWorkspaces().data ?? [];
  const workspace = workspaces.length > 1 && workspaces.find(({ id }) => id === computer.workspace);
  const mayDelete = useMay()("admin", computer.workspace) && computer.name !== null;
  return (
    <li className={styles.row}>
      <Icon aria-hidden />
      <div className={styles.what}>
        <h3 title={name}>{name}</h3>
        <p title={computer.machine}>
          {workspace && `${workspace.name} · `}
          {kind} · {machine?.host ?? computer.machine}
        </p>
      </div>
      <div className={styles.how}>
        <p className={styles.state} data-state={computer.state}>
          {STATES[computer.state]}
        </p>
        <Holder computer={computer} />
      </div>
      <div className={styles.figures}>
        {computer.load && (
          <>
            <p>{computer.cpu === null ? "–" : percent(computer.cpu)} CPU</p>
            <p>{bytes(computer.load.memory_bytes)} memory</p>
          </>
        )}
      </div>
      <div className={styles.actions}>
        {mayDelete && <IconButton icon={Trash2} label={`Delete ${name}`} onClick={onDelete} />}
        <Link href={`/computers/${computer.id}`} aria-label={`Open ${name}`} className={buttonClass()}>
          Open
        </Link>
      </div>
    </li>
  );
}

function Holder({ computer }: { computer: Computer }) {
  const task = useLiveTasks(({ tasks }) => tasks.get(computer.task ?? ""));
  if (computer.state === "offline") return <p>Its machine is not up</p>;
  if (computer.person_until) return <p>By a person, until {moment(computer.person_until)}</p>;
  if (computer.client) return <p>By the API client {actorWithin(computer.client, "")}</p>;
  if (!computer.task) return null;
  return (
    <p>
      <Link href={`/tasks/${computer.task}`}>{task ? nameOf(task) : "Open its task"}</Link>
    </p>
  );
}
