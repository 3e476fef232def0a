import type { MouseEvent } from "react";
import { request } from "../../api/http";

const KEPT_MS = 60_000;

/** For a link to a blob, which the gateway names by its hash, and that outranks the link's own name. */
export async function saveAs(event: MouseEvent<HTMLAnchorElement>) {
  const { href, download } = event.currentTarget;
  event.preventDefault();
  const link = Object.assign(document.createElement("a"), { href, download });
  try {
    link.href = URL.createObjectURL(await (await request(href)).blob());
    setTimeout(() => URL.revokeObjectURL(link.href), KEPT_MS);
  } catch {
    // The plain link is followed, and the browser says why that fails.
  }
  link.click();
}
