import { blobUrl } from "../../api/http";
import { pointOf, tellCall } from "../../text/calls";
import type { RowOf } from "./rows";

export type Shot = { title: string; url: string; points: [number, number][] };

/** An input is shown on the screen that it was aimed at. */
export function shotOf(taskId: string, { call, result }: RowOf<"action">): Shot | null {
  const blob = result?.before ?? result?.image;
  if (!blob) return null;
  const aims = [pointOf(call.input.start_coordinate), pointOf(call.input.coordinate)];
  return {
    title: tellCall(call, result),
    url: blobUrl(taskId, blob),
    points: aims.filter((aim) => aim !== null),
  };
}
