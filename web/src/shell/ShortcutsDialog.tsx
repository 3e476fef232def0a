import { Fragment } from "react";
import { Dialog } from "../ui/Dialog";
import { SHORTCUTS, useShortcutsOn } from "./useShortcuts";
import styles from "./Workspace.module.css";

export function ShortcutsDialog({ onClose }: { onClose: () => void }) {
  const [isOn, setOn] = useShortcutsOn();
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl className={styles.keys}>
        {SHORTCUTS.map(({ keys, label }) => (
          <div key={keys}>
            <dt>{label}</dt>
            <dd>
              {keys.split(" ").map((key, index) => (
                <Fragment key={key}>
                  {index > 0 && " then "}
                  <kbd>{key}</kbd>
                </Fragment>
              ))}
            </dd>
          </div>
        ))}
      </dl>
      <label className={styles.switch}>
        <input type="checkbox" checked={isOn} onChange={(event) => setOn(event.target.checked)} />
        Use these shortcuts
      </label>
    </Dialog>
  );
}
