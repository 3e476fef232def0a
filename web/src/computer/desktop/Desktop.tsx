import { Bot, ClipboardPaste, Eye, Hand, Maximize, Minimize, Undo2 } from "lucide-react";
import { lazy, type ReactNode, Suspense, useRef, useState } from "react";
import { Button, IconButton } from "../../ui/Button";
import { Loading, Problem } from "../../ui/States";
import panels from "../panels.module.css";
import styles from "./Desktop.module.css";
import { useFullScreen } from "./useFullScreen";

const LiveScreen = lazy(() => import("./LiveScreen"));
const ICONS = { you: Hand, agent: Bot, nobody: Eye };

export type Driver = { who: keyof typeof ICONS; text: ReactNode };
type Props = {
  /** `tasks/ID` or `computers/ID`. */
  of: string;
  driver: Driver;
  /** What to show while there is no live screen. */
  instead?: ReactNode;
  onTakeOver?: () => void;
  onHandBack?: () => void;
  isBusy: boolean;
  error: Error | null;
};

export function Desktop({ of, driver, instead, onTakeOver, onHandBack, isBusy, error }: Props) {
  const frame = useRef<HTMLElement>(null);
  const wheel = useRef<HTMLButtonElement>(null);
  const [isFull, toggleFull] = useFullScreen(frame);
  const [isPasting, setPasting] = useState(false);
  const drives = driver.who === "you" && !instead;
  if (isPasting && !drives) setPasting(false);
  const Icon = ICONS[driver.who];
  return (
    <section
      ref={frame}
      aria-label="Desktop"
      className={`${panels.column} ${styles.desktop}`}
      data-driver={driver.who}
    >
      <div className={styles.stage}>
        {instead ?? (
          <Suspense fallback={<Loading what="the desktop" />}>
            <LiveScreen
              key={of}
              of={of}
              drives={drives}
              isPasting={isPasting}
              onPasted={() => setPasting(false)}
              onLeave={() => wheel.current?.focus()}
            />
          </Suspense>
        )}
      </div>
      <Problem error={error} />
      <div className={`${panels.bar} ${styles.controls}`}>
        <Icon aria-hidden />
        <p role="status">
          {driver.text}
          {drives && <small>Shift+Esc frees the keyboard</small>}
        </p>
        {drives && <IconButton icon={ClipboardPaste} label="Paste text" onClick={() => setPasting(true)} />}
        {document.fullscreenEnabled && (!instead || isFull) && (
          <IconButton
            icon={isFull ? Minimize : Maximize}
            label={isFull ? "Leave full screen" : "Full screen"}
            onClick={toggleFull}
          />
        )}
        {(onHandBack || onTakeOver) && (
          <Button
            ref={wheel}
            look={onHandBack ? "primary" : "plain"}
            icon={onHandBack ? Undo2 : Hand}
            aria-disabled={isBusy}
            onClick={isBusy ? undefined : (onHandBack ?? onTakeOver)}
          >
            {onHandBack ? "Hand back" : "Take over"}
          </Button>
        )}
      </div>
    </section>
  );
}
