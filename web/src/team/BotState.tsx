import { Network, Bot as Robot } from "lucide-react";
import type { Bot } from "../api/team";
import styles from "./BotState.module.css";

export function BotIcon({ bot }: { bot: Bot }) {
  return bot.coordinator ? (
    <Network role="img" aria-label="Coordinator" aria-hidden={false} />
  ) : (
    <Robot aria-hidden />
  );
}

const STATES = {
  idle: "Idle",
  queued: "Queued",
  working: "Working",
  needs_person: "Needs you",
};

export function BotState({ bot: { state, workload } }: { bot: Bot }) {
  const counts = `${workload.running} running, ${workload.queued} queued, ${workload.needs_person} waiting for a person`;
  return (
    <span className={styles.state} data-state={state} title={state === "idle" ? undefined : counts}>
      {STATES[state]}
    </span>
  );
}
