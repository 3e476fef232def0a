import { useState } from "react";
import type { Screenshot } from "../computer/screenshots";
import { Pointer } from "../ui/Pointer";
import type { Moment } from "./moments";
import styles from "./Screen.module.css";
import { usePicture } from "./source";

/** The screen as it was, with the place of an input marked. */
export function Screen({ moment: { event, screenshot } }: { moment: Moment }) {
  return screenshot && <Picture event={event} screenshot={screenshot} />;
}

function Picture({ event, screenshot }: { event: Moment["event"]; screenshot: Screenshot }) {
  const [broken, setBroken] = useState<string>();
  const input = event.type === "action_finished" && event.result.before ? event : null;
  const { width, height } = screenshot;
  const { url, problem } = usePicture(input?.result.before ?? screenshot.blob);
  const caption = input ? "The screen just before this action" : "The newest screenshot at this moment";
  return (
    <figure className={styles.screen}>
      <div style={{ aspectRatio: `${width} / ${height}` }}>
        {problem || (url && broken === url) ? (
          <p>{problem ?? "This screenshot is no longer kept, or could not be loaded."}</p>
        ) : (
          url && <img src={url} alt="The desktop" onError={() => setBroken(url)} />
        )}
        {input && <Pointer call={input.call} size={[width, height]} />}
      </div>
      <figcaption>{caption}</figcaption>
    </figure>
  );
}
