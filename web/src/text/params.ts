export type Params = Record<string, unknown>;

export const PARAMS_HINT = "One name=value on each line, or a JSON object.";

/** Throws an error that can be shown to a person. */
export function readParams(typed: string): Params {
  const text = typed.trim();
  if (text.startsWith("{")) {
    try {
      return JSON.parse(text);
    } catch (error) {
      throw new Error(`params: that is not a JSON object. ${(error as Error).message}`);
    }
  }
  const params = new Map<string, string>();
  for (const line of text.split("\n").filter((each) => each.trim())) {
    const [, name = "", value = ""] = /^\s*([^=\s][^=]*?)\s*=\s*(.*?)\s*$/.exec(line) ?? [];
    if (!name) throw new Error(`params: write “${line.trim().slice(0, 40)}” as name=value.`);
    if (params.has(name)) throw new Error(`params: ${name} is given twice. Keep one.`);
    params.set(name, value);
  }
  return Object.fromEntries(params);
}

const isPlain = (text: unknown) =>
  typeof text === "string" && text === text.trim() && !/[\n\r\u2028\u2029]/.test(text);

/** As lines, where those would read back the same. */
export function writeParams(params: Params): string {
  const entries = Object.entries(params);
  const fitsLines = entries.every(([name, value]) => /^\w+$/.test(name) && isPlain(value));
  return fitsLines ? entries.map((entry) => entry.join("=")).join("\n") : JSON.stringify(params, null, 2);
}
