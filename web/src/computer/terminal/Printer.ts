import { FitAddon } from "@xterm/addon-fit";
import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import { watchTheme } from "./theme";
import { type Piece, Typesetter } from "./typesetter";

const KEPT_CHARACTERS = 300_000;
const LINE_CHARACTERS = 20; // What a line counts as at least, so that all that is kept fits the scrollback.
const SETTLE_MS = 60;
const LONGEST_REST_MS = 1000;
const LEFT_OUT: Piece = { stream: "skipped", text: "Earlier output left out\n" };

const weightOf = ({ text }: Piece) => Math.max(text.length, (text.split("\n").length - 1) * LINE_CHARACTERS);

/** A read-only xterm that fills an element. It keeps its pieces, to set them anew at another width. */
export class Printer {
  private readonly terminal: Terminal;
  private readonly fitter = new FitAddon();
  private readonly resizes = new ResizeObserver(() => this.fitSoon());
  private readonly stopTheme: () => void;
  private typesetter = new Typesetter(80);
  private pieces: Piece[] = [];
  private characters = 0;
  private hasDropped = false;
  /** How many of the last pieces xterm has yet to get. More than there are means to start over. */
  private unwritten = 0;
  private isWriting = false;
  private timer = 0;

  constructor(element: HTMLElement) {
    this.terminal = new Terminal({
      disableStdin: true,
      screenReaderMode: true,
      scrollback: 20_000,
      fontFamily: getComputedStyle(element).getPropertyValue("--mono"),
      fontSize: 12,
      fontWeightBold: 600,
      lineHeight: 1.25,
    });
    this.stopTheme = watchTheme(element, (theme) => {
      this.terminal.options.theme = theme;
    });
    this.terminal.loadAddon(this.fitter);
    this.terminal.open(element);
    this.terminal.textarea?.setAttribute("aria-label", "Terminal output, read-only");
    this.terminal.textarea?.setAttribute("inputmode", "none");
    element.querySelector("[aria-live]")?.setAttribute("aria-live", "off"); // It would talk over the chat.
    this.terminal.attachCustomKeyEventHandler((event) => this.scrollBy(event));
    this.fit();
    this.resizes.observe(element);
  }

  replace(pieces: Piece[]) {
    [this.pieces, this.characters, this.hasDropped] = [[], 0, false];
    for (const piece of pieces) this.keep(piece);
    this.reprint();
  }

  print(piece: Piece) {
    this.keep(piece);
    this.unwritten++;
    this.write();
  }

  dispose() {
    this.unwritten = 0;
    clearTimeout(this.timer);
    this.resizes.disconnect();
    this.stopTheme();
    this.terminal.dispose();
  }

  private keep(piece: Piece) {
    this.pieces.push(piece);
    this.characters += weightOf(piece);
    while (this.characters > KEPT_CHARACTERS && this.pieces.length > 1) {
      this.characters -= weightOf(this.pieces.shift() as Piece);
      this.hasDropped = true;
    }
  }

  private reprint() {
    this.unwritten = Number.POSITIVE_INFINITY;
    this.write();
  }

  /** One write at a time, so that a flood is skipped over rather than queued. */
  private write() {
    if (this.isWriting || this.unwritten === 0) return;
    const startsOver = this.unwritten > this.pieces.length;
    if (startsOver) this.typesetter = new Typesetter(this.terminal.cols);
    const pieces = this.pieces.slice(-this.unwritten);
    if (startsOver && this.hasDropped) pieces.unshift(LEFT_OUT);
    const text = pieces.map((piece) => this.typesetter.set(piece)).join("");
    [this.unwritten, this.isWriting] = [0, true];
    const startedAt = performance.now();
    const next = () => {
      this.isWriting = false;
      this.write();
    };
    // Resting for as long as it took leaves the rest of the page its share of the time.
    this.terminal.write(startsOver ? Typesetter.START + text : text, () =>
      setTimeout(next, Math.min(performance.now() - startedAt, LONGEST_REST_MS)),
    );
  }

  private fit() {
    // xterm rounds a cell's width by the number of columns, so after a great change one pass is not enough.
    this.fitter.fit();
    this.fitter.fit();
  }

  private fitSoon() {
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => {
      const columns = this.terminal.cols;
      this.fit();
      if (this.terminal.cols !== columns) this.reprint();
    }, SETTLE_MS);
  }

  /** xterm gets no key, so Tab leaves it and Ctrl+C copies. */
  private scrollBy(event: KeyboardEvent): false {
    const { rows, buffer } = this.terminal;
    const all = buffer.active.length;
    const lines = { ArrowUp: -1, ArrowDown: 1, PageUp: -rows, PageDown: rows, Home: -all, End: all }[
      event.key
    ];
    if (lines && event.type === "keydown") this.terminal.scrollLines(lines);
    return false;
  }
}
