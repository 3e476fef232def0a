import { History, Inbox, type LucideIcon, Monitor, PanelLeft, SquarePen } from "lucide-react";
import { type ReactNode, useContext } from "react";
import { Link, useLocation } from "wouter";
import { useLiveTasks, waitingOf } from "../../api/useLiveTasks";
import { IconButton } from "../../ui/Button";
import { Mark } from "../Mark";
import { SettingsMenu } from "./SettingsMenu";
import styles from "./Sidebar.module.css";
import { SidebarControl } from "./SidebarControl";
import { Spending } from "./Spending";
import { TaskLists } from "./TaskLists";

export function Sidebar({ onShowKeys }: { onShowKeys: () => void }) {
  const { isBeside, openerId, toggle } = useContext(SidebarControl);
  const waiting = useLiveTasks((live) => waitingOf(live).length);
  return (
    <nav aria-label="Sidebar" className={styles.sidebar}>
      <div className={styles.top}>
        <Mark size={20} />
        <span>deskhand</span>
        <IconButton
          id={isBeside ? openerId : undefined}
          icon={PanelLeft}
          label="Hide sidebar"
          onClick={toggle}
        />
      </div>
      <ul className={styles.places}>
        <Place href="/" icon={SquarePen} label="New task" />
        <Place href="/inbox" icon={Inbox} label="Inbox">
          {waiting > 0 && <span className={styles.count}>{waiting}</span>}
        </Place>
        <Place href="/history" icon={History} label="History" />
        <Place href="/computers" icon={Monitor} label="Computers" />
      </ul>
      <TaskLists />
      <div className={styles.foot}>
        <Spending />
        <SettingsMenu onShowKeys={onShowKeys} />
      </div>
    </nav>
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
