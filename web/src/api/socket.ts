const SILENCE_MS = 12_000; // The gateway pings well within this, so a longer silence is a dead line.
const LONGEST_WAIT_MS = 3000;

type Listener<Message> = {
  /** Asked before each connection, so that it can say where to go on from. */
  path: () => string;
  onMessage: (message: Message) => void;
  onConnected?: (connected: boolean) => void;
};

export const socketUrl = (path: string) => `${location.origin.replace(/^http/, "ws")}${path}`;

/** Keeps a WebSocket of JSON messages open until the returned function is called. */
export function listen<Message>({ path, onMessage, onConnected }: Listener<Message>): () => void {
  let socket: WebSocket;
  let timer = 0;
  let failures = 0;

  const after = (delayMs: number, then: () => void) => {
    clearTimeout(timer);
    timer = window.setTimeout(then, delayMs);
  };
  const hangUp = () => {
    clearTimeout(timer);
    socket.onmessage = socket.onclose = null;
    socket.close();
  };
  const lost = () => {
    hangUp();
    after(Math.min(250 * 2 ** failures++, LONGEST_WAIT_MS), connect);
    onConnected?.(false);
  };
  const connect = () => {
    let isNew = true;
    socket = new WebSocket(socketUrl(path()));
    socket.onclose = lost;
    socket.onmessage = ({ data }) => {
      after(SILENCE_MS, lost);
      if (isNew) onConnected?.(true);
      isNew = false;
      failures = 0;
      const message = JSON.parse(data);
      if (message.type !== "ping") onMessage(message);
    };
    after(SILENCE_MS, lost);
  };

  connect();
  return hangUp;
}
