import { blobUrl } from "../../api/http";
import type { Call } from "../../api/types";
import { tellCall } from "../../text/calls";
import type { RowOf } from "./rows";

export type Shot = { title: string; url: string; call: Call };

/** An input is shown on the screen that it was aimed at. */
export function shotOf(taskId: string, { call, result, told }: RowOf<"action">): Shot | null {
  const blob = result?.before ?? result?.image;
  if (!blob) return null;
  return { title: told || tellCall(call, result), url: blobUrl(taskId, blob), call };
}
