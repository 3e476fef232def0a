import { blobUrl } from "../../api/http";
import type { Schemas } from "../../api/types";
import { bytes } from "../../text/format";
import { Printed } from "../../text/Printed";
import { useShared } from "./FeedContext";

export function Output({ result }: { result: Schemas["Result"] }) {
  const { taskId } = useShared();
  const { text, window, output, blocked } = result;
  return (
    <>
      {window?.title && <p>In the window “{window.title}”</p>}
      {text === "OK" || !text.trim() ? <p>No output.</p> : <Printed text={text} />}
      {blocked.map((sentence) => (
        <p key={sentence}>{sentence}</p>
      ))}
      {output && (
        <a href={blobUrl(taskId, output)} download>
          Download all of the output ({bytes(output.size)})
        </a>
      )}
    </>
  );
}
