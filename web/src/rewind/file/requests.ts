import { damaged } from "./zip";

const LIMIT = 128 * 2 ** 20;
const PICTURE = /deskhandpicture0([0-9a-f]{64})/;
const tooLarge = () => damaged(`a request in it is over ${LIMIT / 2 ** 20} MiB`);

type Parts = { request: (version: number) => Promise<Blob>; picture: (sha256: string) => Promise<Blob> };

/** A request, byte for byte. Each is stored as what it adds to an earlier one, and without its pictures. */
export async function joinRequest(version: number, parts: Parts): Promise<Blob> {
  const pieces: Blob[] = [];
  let wanted = Number.POSITIVE_INFINITY;
  let left = LIMIT;
  for (let at = version; at > 0 && wanted > 0; ) {
    const stored = await parts.request(at);
    const [line, base, shared] = /^(\d+) (\d+)\n/.exec(await stored.slice(0, 40).text()) ?? [];
    if (!line || Number(base) >= at) throw damaged(`its request ${at} makes no sense`);
    left -= stored.size;
    if (left < 0) throw tooLarge();
    const taken = Math.min(Math.max(wanted - Number(shared), 0), stored.size);
    pieces.unshift(stored.slice(line.length, line.length + taken));
    [at, wanted] = [Number(base), Math.min(wanted, Number(shared))];
  }
  const whole: string[] = [];
  for (const [place, piece] of (await new Blob(pieces).text()).split(PICTURE).entries()) {
    const text = place % 2 ? await base64Of(await parts.picture(piece)) : piece;
    left -= text.length;
    if (left < 0) throw tooLarge();
    whole.push(text);
  }
  return new Blob(whole, { type: "application/json" });
}

const base64Of = (blob: Blob) =>
  new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(`${reader.result}`.split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
