import { BlobReader, configure, type FileEntry, ZipReader } from "@zip.js/zip.js/lib/zip-core-custom.js";

configure({ useWebWorkers: false }); // The content security policy allows none.

/** Its message is for a person. */
export class Unreadable extends Error {}

export const damaged = (how: string) => new Unreadable(`This file cannot be read: ${how}. Export it again.`);

export type Zip = { names: string[]; read: (name: string, limit: number) => Promise<Blob> };

/** Only its list is read now. A part is unpacked when it is asked for, and only up to a limit. */
export async function openZip(file: Blob): Promise<Zip> {
  const listed = await new ZipReader(new BlobReader(file)).getEntries().catch(() => {
    throw damaged("it is not a sound zip file, or it has been cut short");
  });
  const files = listed.filter((entry): entry is FileEntry => !entry.directory);
  const entries = new Map(files.map((entry) => [entry.filename.replaceAll("\\", "/"), entry]));
  async function read(name: string, limit: number) {
    const entry = entries.get(name);
    if (!entry) throw damaged(`${name} is missing`);
    if (entry.encrypted) throw damaged("it has a password");
    if (entry.uncompressedSize > limit) throw damaged(`${name} unpacks to more than ${limit / 2 ** 20} MiB`);
    const chunks: BlobPart[] = [];
    let left = entry.uncompressedSize;
    const write = (chunk: Uint8Array<ArrayBuffer>) => {
      left -= chunk.length;
      if (left < 0) throw new RangeError("It is longer than it says.");
      chunks.push(chunk);
    };
    await entry.getData(new WritableStream({ write }), { checkSignature: true }).catch(() => {
      throw damaged(`${name} is damaged`);
    });
    return new Blob(chunks);
  }
  return { names: [...entries.keys()], read };
}
