import { ChevronRight, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { useUnfolded } from "./FeedContext";
import styles from "./Line.module.css";
import type { Tone } from "./rows";

type Props = {
  id: string;
  icon: LucideIcon;
  tone?: Tone | "busy" | "plain";
  label: ReactNode;
  aside?: ReactNode;
  /** What it unfolds to. A line with none wraps, and one with some is cut. */
  children?: ReactNode;
};

export function Line({ id, icon: Icon, tone = "quiet", label, aside, children }: Props) {
  const [isOpen, toggle] = useUnfolded(id);
  const inside = (
    <>
      <Icon aria-hidden className={styles.icon} />
      <span className={styles.label}>{label}</span>
    </>
  );
  return (
    <div className={styles.line} data-tone={tone}>
      <div className={styles.head}>
        {children ? (
          <button type="button" aria-expanded={isOpen} onClick={toggle}>
            {inside}
            <ChevronRight aria-hidden className={styles.chevron} />
          </button>
        ) : (
          <p>{inside}</p>
        )}
        {aside}
      </div>
      {isOpen && children && <div className={styles.detail}>{children}</div>}
    </div>
  );
}
