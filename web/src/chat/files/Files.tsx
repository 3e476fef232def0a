import { Download, File as FileIcon, FolderArchive } from "lucide-react";
import { useState } from "react";
import { blobUrl } from "../../api/http";
import { oneLine } from "../../text/calls";
import { bytes, plural } from "../../text/format";
import { Button, buttonClass } from "../../ui/Button";
import styles from "./Files.module.css";
import { saveAs } from "./saveAs";

/** With a `sha256`, it is a file as it once was, which a follow-up may have changed since. */
export type ResultFile = { name: string; size: number; sha256?: string };

const SHOWN = 6;
const MORE = 200;
const RASTER = /\.(png|jpe?g|gif|webp|avif|bmp)$/i;
const LARGEST_THUMBNAIL = 10_000_000;

function FileLink({ taskId, file: { name, size, sha256 } }: { taskId: string; file: ResultFile }) {
  const [isBroken, setBroken] = useState(false);
  const path = name.split("/").map(encodeURIComponent).join("/");
  const url = sha256 ? blobUrl(taskId, { sha256 }) : `/api/v1/tasks/${taskId}/files/${path}`;
  const isPicture = RASTER.test(name) && size <= LARGEST_THUMBNAIL && !isBroken;
  return (
    <a href={url} download={name.split("/").at(-1)} title={name} onClick={sha256 ? saveAs : undefined}>
      <span className={styles.picture}>
        {isPicture ? (
          <img src={url} alt="" loading="lazy" onError={() => setBroken(true)} />
        ) : (
          <FileIcon aria-hidden />
        )}
      </span>
      <span className={styles.name}>{oneLine(name, 4096)}</span>{" "}
      <span className={styles.size}>{bytes(size)}</span>
      <Download aria-hidden />
    </a>
  );
}

export function Files({ taskId, files }: { taskId: string; files: ResultFile[] }) {
  const [shown, setShown] = useState(SHOWN);
  if (files.length === 0) return null;
  const left = files.length - shown;
  return (
    <div className={styles.files}>
      <div className={styles.head}>
        <span>{plural(files.length, "file")}</span>
        {files.length > 1 && !files[0]?.sha256 && (
          <a className={buttonClass("quiet")} href={`/api/v1/tasks/${taskId}/archive`} download>
            <FolderArchive aria-hidden />
            Download all
          </a>
        )}
      </div>
      <ul aria-label="Files">
        {files.slice(0, shown).map((file) => (
          <li key={file.name}>
            <FileLink taskId={taskId} file={file} />
          </li>
        ))}
      </ul>
      {left > 0 && (
        <Button look="quiet" onClick={() => setShown(shown + MORE)}>
          Show {Math.min(left, MORE)} more
        </Button>
      )}
    </div>
  );
}
