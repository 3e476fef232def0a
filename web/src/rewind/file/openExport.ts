import { type Logged, nameOf, type Schemas, type Task, type TaskEvent } from "../../api/types";
import { newKey } from "../../chat/commands";
import { tellEvent } from "../../text/telling";
import { timelineOf } from "../moments";
import type { Source, State, Stored } from "../source";
import { joinRequest } from "./requests";
import { damaged, openZip, Unreadable, type Zip } from "./zip";

const FORMAT = 1;
const MANIFEST = "deskhand-export.json";
const PART_BYTES = 64 * 2 ** 20;
const BLOB_BYTES = 256 * 2 ** 20;
const MOST_EVENTS = 100_000;

type Manifest = { format: number; task: Task; dropped?: string[] };
export type Export = { name: string; events: Logged[]; source: Source };

/** The file may come from a stranger. All of this happens in the browser. */
export async function openExport(file: Blob): Promise<Export> {
  const zip = await openZip(file);
  // A file manager that zips it again puts it in a folder.
  const [found, ...others] = zip.names.filter((name) => name.split("/").at(-1) === MANIFEST);
  if (!found || others.length)
    throw new Unreadable(
      `This file holds ${found ? "several tasks" : `no ${MANIFEST}`}. Choose one that \`deskhand export\` wrote.`,
    );
  const folder = found.slice(0, -MANIFEST.length);
  try {
    return await readExport((name, limit) => zip.read(folder + name, limit));
  } catch (error) {
    throw error instanceof Unreadable ? error : damaged("what it holds makes no sense");
  }
}

async function readExport(read: Zip["read"]): Promise<Export> {
  const text = async (name: string) => (await read(name, PART_BYTES)).text();
  async function lines<Line>(name: string): Promise<Line[]> {
    const all = (await text(name)).trimEnd().split("\n", MOST_EVENTS + 1);
    if (all.length > MOST_EVENTS)
      throw damaged(`it has more than ${MOST_EVENTS.toLocaleString("en")} events`);
    return all.map((line) => JSON.parse(line));
  }
  const { format, task, dropped }: Manifest = JSON.parse(await text(MANIFEST));
  if (format > FORMAT)
    throw new Unreadable(
      `This file is in format ${Number(format)}, from a newer deskhand. Upgrade to open it.`,
    );
  const events = (await lines<Schemas["EventView"]>("events.jsonl")).map(
    ({ version, at, actor, type, data }) => ({ version, at, actor, event: { ...data, type } as TaskEvent }),
  );
  const isInPlace = ({ version, at }: Logged, index: number) => version === index + 1 && Date.parse(at) > 0;
  if (events.length !== task.version || !events.every(isInPlace))
    throw damaged("some of its events are missing, or out of order");
  // What cannot be told throws now, and not while someone scrolls.
  for (const { event, who } of timelineOf(events, "")) tellEvent(event, who);
  const states = await lines<State>("states.jsonl");
  const gone = new Set(dropped);

  async function blob({ sha256 }: Stored) {
    if (gone.has(sha256)) throw new Unreadable("This was no longer kept when the task was exported.");
    const data = await read(`blobs/${sha256}`, BLOB_BYTES);
    // Nothing but a picture gets a type, so that no page in the file can run here.
    const isPicture = (await data.slice(1, 4).text()) === "PNG";
    return data.slice(0, data.size, isPicture ? "image/png" : "application/octet-stream");
  }
  const source: Source = {
    key: newKey(),
    blob,
    request: (version) =>
      joinRequest(version, {
        request: (at) => read(`requests/${at}`, PART_BYTES),
        picture: async (sha256) => (gone.has(sha256) ? new Blob() : blob({ sha256 })),
      }),
    stateAt: async (version) => ({
      ...(states.findLast((each) => each.version <= version) as State),
      version,
    }),
  };
  return { name: `${nameOf(task)}`, events, source };
}
