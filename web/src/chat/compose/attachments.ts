import { bytes } from "../../text/format";

const MOST_FILES = 100;
const MOST_BYTES = 48_000_000; // As base64 and with its text, a task then fits in 64 MiB.
const MOST_NAME_BYTES = 255;

export type Offer = { files: File[]; folders: string[] };

/** A folder is only told from a file while its drop or paste is being handled. */
export function offerOf(transfer: DataTransfer): Offer {
  const offer: Offer = { files: [], folders: [] };
  for (const item of transfer.items) {
    const file = item.getAsFile();
    if (file && item.webkitGetAsEntry()?.isDirectory) offer.folders.push(file.name);
    else if (file) offer.files.push(file);
  }
  return offer;
}

/** Every pasted picture is called image.png, so a name that is taken gets a number. */
function freeName(wished: string, taken: File[]): string {
  const plain = wished.replace(/[/\\\p{Cc}\p{Cs}]/gu, "_").replace(/^\.{0,2}$/, "file");
  let name = plain;
  for (let number = 2; taken.some((file) => file.name === name); number++)
    name = plain.replace(/(?<=.)(\.tar)?(\.[^.]*)?$/, (ending) => ` (${number})${ending}`);
  return name;
}

function refusalOf(name: string, size: number, held: File[]): string | null {
  if (held.length >= MOST_FILES) return `a task takes up to ${MOST_FILES} files. Put them in a zip file.`;
  if (new Blob([name]).size > MOST_NAME_BYTES) return `its name is over ${MOST_NAME_BYTES} bytes. Rename it.`;
  if (held.reduce((sum, file) => sum + file.size, size) <= MOST_BYTES) return null;
  return `it is ${bytes(size)}, and a task’s files may be ${bytes(MOST_BYTES)} in all.`;
}

/** The files that are held afterwards, and a sentence for each that is not. */
export async function attach(held: File[], offer: Offer): Promise<{ files: File[]; refusals: string[] }> {
  const files = [...held];
  const refusals = offer.folders.map((name) => `“${name}” is a folder. Attach its files, or a zip of it.`);
  for (const file of offer.files) {
    const name = freeName(file.name, files);
    const refusal = refusalOf(name, file.size, files);
    // A copy, since the file may change or move before the task is sent.
    const content = refusal ? null : await file.arrayBuffer().catch(() => null);
    if (content) files.push(new File([content], name));
    else refusals.push(`“${file.name}” was not attached: ${refusal ?? "it cannot be read, or is a folder."}`);
  }
  return { files, refusals };
}

export function encoded(file: File): Promise<{ name: string; base64: string }> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, base64: (reader.result as string).split(",")[1] ?? "" });
    reader.onerror = () => reject(new Error(`“${file.name}” can no longer be read. Attach it again.`));
    reader.readAsDataURL(file);
  });
}
