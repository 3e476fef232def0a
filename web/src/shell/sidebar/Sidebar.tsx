import { PanelLeft } from "lucide-react";
import { useContext } from "react";
import { IconButton } from "../../ui/Button";
import { Mark } from "../Mark";
import { Places } from "./Places";
import { SettingsMenu } from "./SettingsMenu";
import styles from "./Sidebar.module.css";
import { SidebarControl } from "./SidebarControl";
import { Spending } from "./Spending";
import { Team } from "./Team";
import { Who } from "./Who";

export function Sidebar({ onShowKeys }: { onShowKeys: () => void }) {
  const { isBeside, openerId, toggle } = useContext(SidebarControl);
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
      <Places />
      <Team />
      <div className={styles.foot}>
        <Spending />
        <Who />
        <SettingsMenu onShowKeys={onShowKeys} />
      </div>
    </nav>
  );
}
