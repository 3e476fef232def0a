import type RFB from "@novnc/novnc";

const [SHIFT, CONTROL, RIGHT_CONTROL, INSERT] = [0xffe1, 0xffe3, 0xffe4, 0xff63];
const MODIFIERS = [SHIFT, 0xffe2, CONTROL, RIGHT_CONTROL];
const PASTE_BYTES = 250_000; // The VNC server drops a clipboard of over 256 KiB, and says nothing.

function chord(rfb: RFB, modifier: number, key: number) {
  rfb.sendKey(modifier, null, true);
  rfb.sendKey(key, null);
  rfb.sendKey(modifier, null, false);
}

/** Returns why, if the text cannot be pasted. */
export function paste(rfb: RFB, text: string): Error | null {
  if (new Blob([text.replace(/\r?\n/g, "\r\n")]).size > PASTE_BYTES)
    return new Error("That is over 250 kB, so nothing was pasted. Paste it in smaller parts.");
  if (text.includes("\0")) return new Error("That text holds a NUL character, which cannot be pasted.");
  if (!text) return new Error("Your clipboard holds no text.");
  rfb.clipboardPasteFrom(text);
  for (const modifier of MODIFIERS) rfb.sendKey(modifier, null, false);
  chord(rfb, SHIFT, INSERT); // Unlike Ctrl+V, it also pastes in a terminal.
  return null;
}

type Listener = { onLeave: () => void; onPaste: (problem: Error | null) => void };

/** Takes the keys that are the page's before noVNC sees them, until the returned function is called. */
export function watchKeys(rfb: RFB, canvas: HTMLElement, { onLeave, onPaste }: Listener) {
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  let copiedThere = false; // Then Ctrl+V means the desktop's own clipboard.
  let heldControl: number | null = null;

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.target !== canvas) return;
    const letter = /^[ -~]$/.test(event.key)
      ? event.key.toLowerCase()
      : event.code.replace(/^Key/, "").toLowerCase();
    const isChord = (event.ctrlKey || event.metaKey) && !event.altKey;
    if (event.key === "Control") heldControl = event.code === "ControlRight" ? RIGHT_CONTROL : CONTROL;
    if (isChord && (letter === "c" || letter === "x")) copiedThere = true;
    if (event.key === "Escape" && event.shiftKey) {
      event.preventDefault();
      event.stopPropagation();
      onLeave();
    } else if (event.key === "Meta" || (isChord && letter === "v" && !copiedThere)) {
      event.stopPropagation(); // The browser goes on to paste.
    } else if (event.metaKey && letter.length === 1) {
      event.preventDefault();
      event.stopPropagation();
      chord(rfb, CONTROL, (event.shiftKey ? letter.toUpperCase() : letter).charCodeAt(0));
    }
  };
  const onKeyUp = (event: KeyboardEvent) => {
    if (event.key === "Control") heldControl = null;
  };
  const onBlur = () => {
    copiedThere = false;
    heldControl = null;
    // noVNC lets go of held keys only when the whole window loses the focus.
    dispatchEvent(new Event("blur"));
  };
  const onClipboard = (event: ClipboardEvent) => {
    if (document.activeElement !== canvas) return;
    event.preventDefault();
    event.stopPropagation();
    onPaste(paste(rfb, event.clipboardData?.getData("text/plain") ?? ""));
    if (heldControl) rfb.sendKey(heldControl, null, true);
  };

  addEventListener("keydown", onKeyDown, options);
  addEventListener("keyup", onKeyUp, options);
  addEventListener("paste", onClipboard, options);
  canvas.addEventListener("blur", onBlur, options);
  return () => listening.abort();
}
