import { SquareTerminal } from "lucide-react";
import { use, useEffect, useEffectEvent, useRef, useState } from "react";
import { listen } from "../../api/socket";
import type { Logged } from "../../api/types";
import { Empty } from "../../ui/States";
import { loggedPieces } from "./logged";
import { Printer } from "./Printer";
import styles from "./Terminal.module.css";
import type { Piece } from "./typesetter";

export type Source = {
  /** `tasks/ID` or `computers/ID`. */
  of: string;
  events: readonly Logged[];
  /** The log gives what came up to this version, and the desktop the rest. Null if no desktop is up. */
  liveSince: number | null;
  hasEnded: boolean;
};
type Message = ({ type: "printed"; id: string } & Piece) | { type: "end" };

// xterm measures its font once, so the font has to be there first.
const font = document.fonts.load('12px "JetBrains Mono Variable"').catch(() => []);

export default function Output({ of, events, liveSince, hasEnded }: Source) {
  use(font);
  const element = useRef<HTMLDivElement>(null);
  const printer = useRef<Printer>(null);
  const mark = useRef("");
  const [isEmpty, setEmpty] = useState(true);
  const logged = useEffectEvent((through: number | null) =>
    loggedPieces(events.slice(0, through ?? undefined)),
  );

  useEffect(() => {
    const made = new Printer(element.current as HTMLElement);
    printer.current = made;
    return () => made.dispose();
  }, []);

  useEffect(() => {
    const pieces = logged(liveSince);
    printer.current?.replace(pieces);
    mark.current = "";
    setEmpty(pieces.length === 0);
  }, [liveSince]);

  useEffect(() => {
    if (liveSince === null) return;
    const stop = listen<Message>({
      path: () => `/ui/live/${of}/terminal?after=${encodeURIComponent(mark.current)}`,
      onMessage: (message) => {
        if (message.type === "end") return hasEnded ? stop() : undefined;
        mark.current = message.id;
        const { stream, text } = message;
        printer.current?.print({
          stream,
          text: stream === "skipped" ? text.replace(/\[… | …\]/g, "") : text,
        });
        setEmpty(false);
      },
    });
    return stop;
  }, [of, liveSince, hasEnded]);

  return (
    <>
      <div ref={element} className={styles.output} inert={isEmpty} />
      {isEmpty && (
        <div className={styles.cover}>
          <Empty icon={SquareTerminal} title={hasEnded ? "No commands were run" : "No commands yet"}>
            {!hasEnded && <p>What the agent runs, and what that prints, shows here.</p>}
          </Empty>
        </div>
      )}
    </>
  );
}
