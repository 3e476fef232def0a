import {
  Circle,
  CircleCheck,
  CirclePause,
  CircleSlash,
  CircleX,
  Eye,
  Hand,
  LoaderCircle,
} from "lucide-react";
import type { Status } from "../api/types";
import styles from "./StatusBadge.module.css";

export const STATUSES = {
  PENDING: { label: "Queued", icon: Circle, tone: "idle" },
  IN_PROGRESS: { label: "Working", icon: LoaderCircle, tone: "busy" },
  PAUSED: { label: "Paused", icon: CirclePause, tone: "waiting" },
  NEEDS_HELP: { label: "Needs help", icon: Hand, tone: "waiting" },
  NEEDS_REVIEW: { label: "Needs review", icon: Eye, tone: "waiting" },
  COMPLETED: { label: "Completed", icon: CircleCheck, tone: "good" },
  CANCELLED: { label: "Cancelled", icon: CircleSlash, tone: "idle" },
  FAILED: { label: "Failed", icon: CircleX, tone: "bad" },
} as const satisfies Record<Status, unknown>;

export function StatusIcon({ status }: { status: Status }) {
  const { label, icon: Icon, tone } = STATUSES[status];
  return <Icon role="img" aria-label={label} aria-hidden={false} className={styles[tone]} />;
}

export function StatusBadge({ status, label = STATUSES[status].label }: { status: Status; label?: string }) {
  const { icon: Icon, tone } = STATUSES[status];
  return (
    <span className={`${styles.badge} ${styles[tone]}`}>
      <Icon aria-hidden />
      {label}
    </span>
  );
}
