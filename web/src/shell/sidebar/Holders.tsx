import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { Panel, Separator } from "react-resizable-panels";
import { useStored } from "../../ui/useStored";
import styles from "./Holders.module.css";

export function SidePanel({ children }: { children: ReactNode }) {
  const [width, setWidth] = useStored("sidebar-width", 264);
  const [firstWidth] = useState(width); // A new default would end the drag that made it.
  return (
    <>
      <Panel
        id="sidebar"
        defaultSize={firstWidth}
        minSize={208}
        maxSize={400}
        groupResizeBehavior="preserve-pixel-size"
        onResize={({ inPixels }, _, before) => before && inPixels && setWidth(Math.round(inPixels))}
      >
        {children}
      </Panel>
      <Separator aria-label="Sidebar width" className={styles.separator} />
    </>
  );
}

/** On a phone or a tablet. Following a link closes it, as does a tap beside it. */
export function Drawer({ onClose, children }: { onClose: () => void; children: ReactNode }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const close = useEffectEvent(onClose);
  useEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    addEventListener("pushState", close); // The router sends this.
    return () => {
      removeEventListener("pushState", close);
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: Escape closes a dialog by itself.
    <dialog
      ref={dialog}
      aria-label="Sidebar"
      className={styles.drawer}
      onClose={({ target, currentTarget }) => target === currentTarget && onClose()}
      onClick={({ target, currentTarget }) => target === currentTarget && onClose()}
    >
      {children}
    </dialog>
  );
}
