import { useState } from "react";
import { blobUrl } from "../api/http";
import { Pointer } from "../ui/Pointer";
import styles from "./Screen.module.css";
import type { Moment } from "./timeline";

/** The screen as it was, with the place of an input marked. */
export function Screen({ id, moment: { event, screenshot } }: { id: string; moment: Moment }) {
  const [broken, setBroken] = useState<string>();
  if (!screenshot) return null;
  const input = event.type === "action_finished" && event.result.before ? event : null;
  const { width, height } = screenshot;
  const source = blobUrl(id, input?.result.before ?? screenshot.blob);
  const caption = input ? "The screen just before this action" : "The newest screenshot at this moment";
  return (
    <figure className={styles.screen}>
      <div style={{ aspectRatio: `${width} / ${height}` }}>
        {broken === source ? (
          <p>This screenshot could not be loaded.</p>
        ) : (
          <img src={source} alt="The desktop" onError={() => setBroken(source)} />
        )}
        {input && <Pointer call={input.call} size={[width, height]} />}
      </div>
      <figcaption>{caption}</figcaption>
    </figure>
  );
}
