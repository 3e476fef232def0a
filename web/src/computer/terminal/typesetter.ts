// biome-ignore-all lint/suspicious/noControlCharactersInRegex: they are what this file is about.

export type Piece = { stream: "command" | "stdout" | "stderr" | "skipped"; text: string };

const SGR = (codes: string) => `\x1b[${codes}m`;
const GUTTER = 2;
/** Only the typesetter writes in the gutter, and only a command has a band behind it. */
const LOOKS = {
  command: { first: "$ ", next: "  ", style: "0;1;48;5;16" },
  stdout: { first: "  ", next: "  ", style: "0" },
  stderr: { first: "! ", next: "! ", style: "0;31" },
  skipped: { first: "… ", next: "  ", style: "0;3;90" },
};
const TOKENS = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[ -/]*[0-~]|[\s\S]/gu;
const UNFINISHED = /\x1b(?:\[[0-?]{0,64}|[\]PX^_][^\x07\x1b\n]{0,8192}\x1b?|[ -/]?)$/;
const UNSEEN = /[\p{Cc}\p{Bidi_Control}]/u;
const SURELY_NARROW = /[\x20-\u10ff\u2000-\u2319\u2500-\u25fc]/;

/** Turns printed pieces into what xterm may be given. Of their own escapes, only text colours pass. */
export class Typesetter {
  /** Clears the terminal, hides its cursor, and leaves wrapping to the typesetter. */
  static readonly START = "\x1bc\x1b[?25l\x1b[?7l";

  private stream: Piece["stream"] | null = null;
  private column: number | null = null; // Null once a line has ended.
  private isReturning = false;
  private isFirstLine = true;
  private unfinished: Partial<Record<Piece["stream"], string>> = {};
  private colours: Partial<Record<Piece["stream"], string>> = {};

  constructor(private readonly columns: number) {}

  set({ stream, text }: Piece): string {
    if (stream !== this.stream || (stream === "command" && this.column === null)) {
      this.column = null;
      this.isFirstLine = true;
    }
    if (stream === "command" || stream === "skipped") [this.colours, this.unfinished] = [{}, {}];
    let out = "";
    for (const token of this.tokens(stream, text)) out += this.put(stream, token);
    return out;
  }

  private tokens(stream: Piece["stream"], text: string): string[] {
    // A command is shown whole, so what cannot be seen is spelled out.
    if (stream === "command") return [...text].flatMap(spelled);
    const all = (this.unfinished[stream] ?? "") + text;
    const end = UNFINISHED.exec(all)?.index ?? all.length;
    this.unfinished[stream] = all.slice(end);
    return all.slice(0, end).match(TOKENS) ?? [];
  }

  private put(stream: Piece["stream"], token: string): string {
    if (token === "\n") {
      const emptyLine = this.column === null ? this.newLine(stream) : "";
      this.column = null;
      return emptyLine;
    }
    if (token === "\t")
      return [..." ".repeat(8 - ((this.column ?? 0) % 8))].map((space) => this.put(stream, space)).join("");
    if (token === "\r") this.isReturning = this.column !== null;
    if (/^\x1b\[[\d;]*m$/.test(token)) {
      this.colours[stream] = colourAfter(token, this.colours[stream] ?? "");
      return this.column === null ? "" : this.style(stream);
    }
    if (UNSEEN.test(token)) return "";
    const width = SURELY_NARROW.test(token) ? 1 : 2;
    let start = "";
    if (this.column !== null && this.isReturning) start = this.startLine(stream);
    else if (this.column === null || this.column + width > this.columns - GUTTER)
      start = this.newLine(stream);
    this.column = (this.column ?? 0) + width;
    return start + token;
  }

  private newLine(stream: Piece["stream"]): string {
    const gap = this.stream === null ? "" : `${SGR("0")}\r\n`;
    this.stream = stream;
    return gap + this.startLine(stream);
  }

  private startLine(stream: Piece["stream"]): string {
    const { first, next, style } = LOOKS[stream];
    const mark = this.isFirstLine ? first : next;
    [this.column, this.isReturning, this.isFirstLine] = [0, false, false];
    return `\r${SGR(style)}\x1b[K${mark}${this.style(stream)}`;
  }

  private style(stream: Piece["stream"]): string {
    return SGR([LOOKS[stream].style, this.colours[stream]].filter(Boolean).join(";"));
  }
}

function spelled(character: string): string[] {
  if (!UNSEEN.test(character) || "\n\t".includes(character)) return [character];
  return [...`\\u{${character.charCodeAt(0).toString(16)}}`];
}

function colourAfter(escapeCode: string, before: string): string {
  let colour = before;
  const codes = escapeCode.slice(2, -1).split(";").map(Number);
  for (let at = 0; at < codes.length; at++) {
    const code = codes[at] as number;
    if (code === 0 || code === 39) colour = "";
    if ((code >= 30 && code <= 37) || (code >= 90 && code <= 97)) colour = `${code}`;
    if (code === 38 || code === 48 || code === 58) at += codes[at + 1] === 5 ? 2 : 4;
  }
  return colour;
}
