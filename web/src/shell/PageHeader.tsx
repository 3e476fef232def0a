import { PanelLeft } from "lucide-react";
import { type ReactNode, useContext } from "react";
import { useLiveTasks, waitingOf } from "../api/useLiveTasks";
import { IconButton } from "../ui/Button";
import styles from "./PageHeader.module.css";
import { SidebarControl } from "./sidebar/SidebarControl";
import { useTitle } from "./useTitle";

/** The top of every page. It also names the browser's tab. */
export function PageHeader({ title, children }: { title: string; children?: ReactNode }) {
  const sidebar = useContext(SidebarControl);
  const waiting = useLiveTasks((live) => waitingOf(live).length);
  useTitle(title, waiting);
  return (
    <header className={styles.header}>
      {!sidebar.isBeside && (
        <IconButton
          id={sidebar.openerId}
          icon={PanelLeft}
          label="Show sidebar"
          className={styles.opener}
          data-waiting={waiting > 0}
          onClick={sidebar.toggle}
        />
      )}
      <h1 title={title}>{title}</h1>
      {children && <div className={styles.controls}>{children}</div>}
    </header>
  );
}
