import RFB from "@novnc/novnc";
import { socketUrl } from "../../api/socket";

const DECLINED = 4000;
const PROBE_MS = 3000;
const LONGEST_WAIT_MS = 1500;

export type Connection =
  | { state: "waiting" | "cut" }
  | { state: "live"; rfb: RFB; canvas: HTMLCanvasElement }
  | { state: "declined"; reason: string };

/** Keeps the screen of a task or a computer in `target`, until the returned function is called. */
export function showScreen(of: string, target: HTMLElement, tell: (connection: Connection) => void) {
  let hangUp = () => {};
  let retry = 0;
  let failures = 0;
  let wasLive = false;

  const connect = () => {
    const socket = new WebSocket(socketUrl(`/api/v1/${of}/screen`), "binary");
    const rfb = new RFB(target, socket);
    Object.assign(rfb, { viewOnly: true, scaleViewport: true, background: "none", qualityLevel: 9 });
    // A viewer of a still screen sends nothing, and so would never learn that its line is dead.
    const probe = setInterval(() => socket.readyState === WebSocket.OPEN && socket.send(""), PROBE_MS);
    const listening = new AbortController();
    const { signal } = listening;
    const forget = () => {
      listening.abort();
      clearInterval(probe);
    };
    hangUp = () => {
      if (!signal.aborted) rfb.disconnect();
      forget();
    };
    const onConnect = () => {
      failures = 0;
      wasLive = true;
      tell({
        state: "live",
        rfb,
        canvas: [...target.querySelectorAll("canvas")].at(-1) as HTMLCanvasElement,
      });
    };
    const onClose = ({ code, reason }: CloseEvent) => {
      forget();
      if (code === DECLINED) return tell({ state: "declined", reason });
      tell({ state: wasLive ? "cut" : "waiting" });
      retry = window.setTimeout(connect, Math.min(250 * 2 ** failures++, LONGEST_WAIT_MS));
    };
    rfb.addEventListener("connect", onConnect, { signal });
    socket.addEventListener("close", onClose, { signal });
  };

  tell({ state: "waiting" });
  connect();
  return () => {
    clearTimeout(retry);
    hangUp();
  };
}
