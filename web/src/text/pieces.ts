const PIECE_CHARS = 6000;
const MOST_CHARS = 30_000;
const MOST_MARKS = 1200;
const MOST_LINES = 600;
const FENCE = /^ {0,3}(`{3,}|~{3,})/;
const DEEP = /^(?:[ \t]{0,4}(?:>|[-+*][ \t]|\d{1,9}[.)][ \t])){12}/m;
const MARKS = /[*_~[\]<@\\]|`+|www\.|:\/\//gi;

/** Cuts a long text between its blocks, so that each piece parses quickly, and only the last one grows. */
export function piecesOf(text: string): string[] {
  const pieces: string[] = [];
  let piece = "";
  let fence = "";
  let afterBlank = false;
  for (const line of text.split("\n")) {
    if (piece.length > PIECE_CHARS && !fence && afterBlank && /^\S/.test(line)) {
      pieces.push(piece);
      piece = "";
    }
    const mark = FENCE.exec(line)?.[1];
    if (mark && !fence) fence = mark;
    else if (mark?.startsWith(fence)) fence = "";
    afterBlank = line.trim() === "";
    piece += `${line}\n`;
  }
  return [...pieces, piece];
}

const countOf = (pattern: RegExp, text: string) => text.match(pattern)?.length ?? 0;

/** The parser's time grows with the square of a piece's marks, lines and cells, and its stack with depth. */
export const isSafeToParse = (piece: string) =>
  piece.length <= MOST_CHARS &&
  countOf(/[\n\r]/g, piece) <= MOST_LINES &&
  countOf(MARKS, piece) <= MOST_MARKS &&
  countOf(/\|/g, piece) <= 2 * MOST_MARKS &&
  !/(?<!\S)\S{2000}/.test(piece) &&
  !DEEP.test(piece);
