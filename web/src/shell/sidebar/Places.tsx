import {
  CalendarClock,
  ChevronUp,
  Ellipsis,
  History,
  Inbox,
  KeyRound,
  type LucideIcon,
  Monitor,
  Plug,
  Repeat,
  ScrollText,
  SquarePen,
  Users,
} from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { useMay } from "../../api/team";
import { useLiveTasks, waitingOf } from "../../api/useLiveTasks";
import { useStored } from "../../ui/useStored";
import styles from "./Sidebar.module.css";

export function Places() {
  const waiting = useLiveTasks((live) => waitingOf(live).length);
  const [showsAll, setShowsAll] = useStored("sidebar-more", false);
  const may = useMay();
  return (
    <ul className={styles.places}>
      {may("operator") && <Place href="/" icon={SquarePen} label="New task" />}
      <Place href="/inbox" icon={Inbox} label="Inbox">
        {waiting > 0 && <span className={styles.count}>{waiting}</span>}
      </Place>
      <Place href="/history" icon={History} label="History" />
      <Place href="/routines" icon={Repeat} label="Routines" />
      <Place href="/computers" icon={Monitor} label="Computers" />
      <li>
        <button
          type="button"
          className={styles.row}
          aria-expanded={showsAll}
          onClick={() => setShowsAll(!showsAll)}
        >
          {showsAll ? <ChevronUp aria-hidden /> : <Ellipsis aria-hidden />}
          <span className={styles.name}>{showsAll ? "Less" : "More"}</span>
        </button>
      </li>
      {showsAll && (
        <>
          <Place href="/schedules" icon={CalendarClock} label="Schedules" />
          <Place href="/secrets" icon={KeyRound} label="Secrets" />
          <Place href="/servers" icon={Plug} label="MCP servers" />
          {may("admin") && <Place href="/people" icon={Users} label="People" />}
          {may("admin") && <Place href="/changes" icon={ScrollText} label="Changes" />}
        </>
      )}
    </ul>
  );
}

type PlaceProps = { href: string; icon: LucideIcon; label: string; children?: ReactNode };

function Place({ href, icon: Icon, label, children }: PlaceProps) {
  const [path] = useLocation();
  const isHere = path === href || path.startsWith(`${href}/`);
  return (
    <li>
      <Link href={href} className={styles.row} aria-current={isHere ? "page" : undefined}>
        <Icon aria-hidden />
        <span className={styles.name}>{label}</span> {children}
      </Link>
    </li>
  );
}
