import { useEffect, useId, useState } from "react";
import { Group, Panel } from "react-resizable-panels";
import { followTasks } from "../api/useLiveTasks";
import { TeamRefresher } from "../team/TeamRefresher";
import { useCramped } from "../ui/useNarrow";
import { useStored } from "../ui/useStored";
import { notifyOfWaits } from "./inbox/notifying";
import { useNotifications } from "./inbox/useNotifications";
import { OfflineBanner } from "./OfflineBanner";
import { Pages } from "./Pages";
import { ShortcutsDialog } from "./ShortcutsDialog";
import { Drawer, SidePanel } from "./sidebar/Holders";
import { Sidebar } from "./sidebar/Sidebar";
import { SidebarControl } from "./sidebar/SidebarControl";
import { useShortcuts } from "./useShortcuts";
import styles from "./Workspace.module.css";

export function Workspace() {
  const isCramped = useCramped();
  const [isFolded, setFolded] = useStored("sidebar-folded", false);
  const [isDrawn, setDrawn] = useState(false);
  const [showsKeys, setShowsKeys] = useState(false);
  const { isOn: notifies } = useNotifications();
  const [mainId, openerId] = [useId(), useId()];
  const isBeside = !isCramped && !isFolded;

  const toggle = () => {
    if (isCramped) return setDrawn(!isDrawn);
    // The button that was pressed is about to go, so its twin takes the focus.
    if (document.activeElement?.id === openerId) {
      requestAnimationFrame(() => document.getElementById(openerId)?.focus());
    }
    setFolded(!isFolded);
  };
  const showKeys = () => setShowsKeys(true);
  useEffect(followTasks, []);
  useEffect(() => (notifies ? notifyOfWaits() : undefined), [notifies]);
  useShortcuts({ toggleSidebar: toggle, showKeys });

  const sidebar = <Sidebar onShowKeys={showKeys} />;
  return (
    <SidebarControl value={{ isBeside, openerId, toggle }}>
      <a
        href={`#${mainId}`}
        className={styles.skip}
        onClick={(event) => {
          event.preventDefault();
          document.getElementById(mainId)?.focus();
        }}
      >
        Skip to the page
      </a>
      <Group>
        {isBeside && <SidePanel>{sidebar}</SidePanel>}
        <Panel id="page" className={styles.page}>
          <OfflineBanner />
          <TeamRefresher />
          <main id={mainId} tabIndex={-1}>
            <Pages />
          </main>
        </Panel>
      </Group>
      {isCramped && isDrawn && <Drawer onClose={() => setDrawn(false)}>{sidebar}</Drawer>}
      {showsKeys && <ShortcutsDialog onClose={() => setShowsKeys(false)} />}
    </SidebarControl>
  );
}
