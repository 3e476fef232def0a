import type { Logged, Schemas } from "../api/types";

export type Screenshot = { blob: Schemas["Blob"]; at: string; width: number; height: number };

/** For each event, the newest picture of the screen so far. Zooms and files that were viewed are not that. */
export function screenshotsOf(events: readonly Logged[]): (Screenshot | null)[] {
  const known = new Set<string>();
  let size: { width: number; height: number } | null = null;
  let newest: Screenshot | null = null;
  return events.map(({ at, event }) => {
    let blob: Schemas["Blob"] | null | undefined;
    if (event.type === "task_created") for (const file of event.files) known.add(file.blob.sha256);
    if (event.type === "computer_opened") size = { width: event.width, height: event.height };
    if (event.type === "action_finished") {
      const { image, before } = event.result;
      const isScreen = event.call.name !== "zoom" && !("path" in event.call.input);
      if (image && !isScreen) known.add(image.sha256);
      blob = (isScreen && image) || before;
    }
    if (event.type === "model_replied")
      blob = event.request.images.findLast(({ sha256 }) => !known.has(sha256));
    if (event.type === "message_imported") {
      const { image, pixels } =
        event.passages.flatMap((each) => each.pieces).findLast((each) => each.image) ?? {};
      if (image && pixels) newest = { blob: image, at, width: pixels[0], height: pixels[1] };
    }
    if (blob && size) newest = { blob, at, ...size };
    return newest;
  });
}
