import { Monitor, MonitorOff } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { Button } from "../../ui/Button";
import { Empty } from "../../ui/States";
import { type Connection, showScreen } from "./connection";
import styles from "./Desktop.module.css";
import { paste, watchKeys } from "./keyboard";
import { PasteDialog } from "./PasteDialog";

type Props = { of: string; drives: boolean; isPasting: boolean; onPasted: () => void; onLeave: () => void };

const isTyping = () => document.activeElement?.matches("input, textarea, dialog *");

export default function LiveScreen({ of, drives, isPasting, onPasted, onLeave }: Props) {
  const target = useRef<HTMLDivElement>(null);
  const [connection, setConnection] = useState<Connection>({ state: "waiting" });
  const [attempt, setAttempt] = useState(0);
  const [problem, setProblem] = useState<Error | null>(null);
  const leave = useEffectEvent(onLeave);

  useEffect(() => showScreen(of, target.current as HTMLElement, setConnection), [of, attempt]);

  useEffect(() => {
    if (connection.state !== "live") return;
    const { rfb, canvas } = connection;
    rfb.viewOnly = !drives;
    canvas.tabIndex = drives ? 0 : -1;
    canvas.role = drives ? "application" : "img";
    canvas.ariaLabel = drives ? "Live desktop. Shift+Escape leaves it" : "Live desktop";
    canvas.toggleAttribute("data-driving", drives);
    if (!drives) return canvas.blur();
    if (isPasting) return;
    if (!isTyping()) canvas.focus({ preventScroll: true });
    return watchKeys(rfb, canvas, { onLeave: () => leave(), onPaste: setProblem });
  }, [connection, drives, isPasting]);

  return (
    <>
      <div ref={target} className={styles.screen} data-live={connection.state === "live"} />
      <div role="status" className={styles.cover} hidden={connection.state === "live"}>
        {connection.state === "waiting" && (
          <Empty icon={Monitor} title="Waiting for the desktop">
            <p>It shows here as soon as it has started.</p>
          </Empty>
        )}
        {connection.state === "cut" && (
          <Empty icon={MonitorOff} title="Reconnecting to the desktop">
            <p>The connection was cut. The picture comes back by itself.</p>
          </Empty>
        )}
        {connection.state === "declined" && (
          <Empty icon={MonitorOff} title="The desktop cannot be shown">
            <p>{connection.reason}</p>
            <Button onClick={() => setAttempt(attempt + 1)}>Try again</Button>
          </Empty>
        )}
      </div>
      {problem && drives && (
        <p role="alert" className={styles.notice}>
          {problem.message}
        </p>
      )}
      {isPasting && (
        <PasteDialog
          onClose={onPasted}
          onPaste={(text) =>
            connection.state === "live"
              ? paste(connection.rfb, text)
              : new Error("The desktop is not connected. Try again when it shows.")
          }
        />
      )}
    </>
  );
}
