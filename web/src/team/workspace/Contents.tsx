import { CalendarClock, KeyRound, Monitor, Plug, Plus } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useBots, useMay, type Workspace } from "../../api/team";
import { useComputers } from "../../api/useComputers";
import { nameOfComputer, STATES } from "../../shell/computers/ComputerRow";
import { NewComputer } from "../../shell/computers/NewComputer";
import { Button, buttonClass } from "../../ui/Button";
import { Rows, Section } from "../../ui/Section";
import { Problem } from "../../ui/States";
import { BotIcon, BotState } from "../BotState";
import styles from "../pages.module.css";

type Props = { workspace: Workspace };

const useMayAdd = ({ id, archived }: Workspace) => useMay()("admin", id) && !archived;

export function Bots({ workspace }: Props) {
  const found = useBots();
  const adding = useMayAdd(workspace) && (
    <Link href={`/bots/new?workspace=${workspace.id}`} className={buttonClass()}>
      <Plus aria-hidden /> New bot
    </Link>
  );
  return (
    <Section title="Bots" action={adding}>
      {found.data ? (
        <Rows label="Its bots" none="It has none of its own, so the default bot takes its tasks.">
          {found.data
            .filter((bot) => bot.workspace === workspace.id)
            .map((bot) => (
              <li key={bot.id}>
                <Link href={`/bots/${bot.id}`} className={styles.entry}>
                  <BotIcon bot={bot} />
                  <span>
                    <b>{bot.name}</b> {bot.description}
                  </span>
                  <BotState bot={bot} />
                </Link>
              </li>
            ))}
        </Rows>
      ) : (
        <Problem error={found.error} onRetry={found.refetch} />
      )}
    </Section>
  );
}

export function Computers({ workspace }: Props) {
  const found = useComputers();
  const [isCreating, setCreating] = useState(false);
  const adding = useMayAdd(workspace) && (
    <Button icon={Plus} onClick={() => setCreating(true)}>
      New computer
    </Button>
  );
  return (
    <Section title="Computers" action={adding}>
      {found.data ? (
        <Rows label="Its computers" none="None is named, and none is in use.">
          {found.data
            .filter((computer) => computer.workspace === workspace.id)
            .map((computer) => (
              <li key={computer.id}>
                <Link href={`/computers/${computer.id}`} className={styles.entry}>
                  <Monitor aria-hidden />
                  <b>{nameOfComputer(computer)}</b>
                  <small>{STATES[computer.state]}</small>
                </Link>
              </li>
            ))}
        </Rows>
      ) : (
        <Problem error={found.error} onRetry={found.refetch} />
      )}
      {isCreating && <NewComputer within={workspace.id} onClose={() => setCreating(false)} />}
    </Section>
  );
}

const PAGES = [
  ["schedules", "Schedules", CalendarClock],
  ["secrets", "Secrets", KeyRound],
  ["servers", "MCP servers", Plug],
] as const;

export function Elsewhere({ workspace }: Props) {
  return (
    <nav aria-label="More of this workspace" className={styles.links}>
      {PAGES.map(([path, label, Icon]) => (
        <Link key={path} href={`/${path}?workspace=${workspace.id}`} className={buttonClass()}>
          <Icon aria-hidden /> {label}
        </Link>
      ))}
    </nav>
  );
}
