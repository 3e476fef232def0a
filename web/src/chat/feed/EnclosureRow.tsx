import { FileText, Image } from "lucide-react";
import { blobUrl } from "../../api/http";
import { bytes } from "../../text/format";
import { saveAs } from "../files/saveAs";
import { useShared } from "./FeedContext";
import { Line } from "./Line";
import type { RowOf } from "./rows";
import { Thumbnail } from "./Thumbnail";

const NO_CALL = { id: "", name: "", input: {}, toolset: null };

/** A picture or a document in an imported message. */
export function EnclosureRow({ row: { key, image, file } }: { row: RowOf<"enclosure"> }) {
  const { taskId, enlarge } = useShared();
  if (file) {
    const link = (
      <a href={blobUrl(taskId, file.blob)} download={file.name} onClick={saveAs}>
        {file.name} ({bytes(file.blob.size)})
      </a>
    );
    return <Line id={key} icon={FileText} label={link} />;
  }
  if (!image) return null;
  const shot = { title: "A picture", url: blobUrl(taskId, image), call: NO_CALL };
  const thumbnail = <Thumbnail url={shot.url} onClick={() => enlarge(shot)} />;
  return <Line id={key} icon={Image} label={shot.title} aside={thumbnail} />;
}
