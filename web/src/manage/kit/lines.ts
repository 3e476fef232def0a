export const linesOf = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/** Lines of a name, the sign and a value. Its error names the field, as the gateway's do. */
export function pairsOf(field: string, text: string, sign: string): Record<string, string> {
  return Object.fromEntries(
    linesOf(text).map((line, index) => {
      const at = line.indexOf(sign.trim());
      if (at < 1) throw new Error(`${field}: write line ${index + 1} as NAME${sign}value.`);
      return [line.slice(0, at).trim(), line.slice(at + 1).trim()];
    }),
  );
}

export const pairLines = (pairs: Record<string, string>, sign: string) =>
  Object.entries(pairs)
    .map((pair) => pair.join(sign))
    .join("\n");
