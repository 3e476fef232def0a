import { File as FileIcon, X } from "lucide-react";
import { bytes } from "../../text/format";
import styles from "./NewTask.module.css";

export function Attached({ files, onRemove }: { files: File[]; onRemove: (name: string) => void }) {
  if (files.length === 0) return null;
  return (
    <ul className={styles.attached} aria-label="Attached files">
      {files.map(({ name, size }) => (
        <li key={name}>
          <FileIcon aria-hidden />
          <span title={name}>{name}</span> <small>{bytes(size)}</small>
          <button type="button" aria-label={`Remove ${name}`} onClick={() => onRemove(name)}>
            <X aria-hidden />
          </button>
        </li>
      ))}
    </ul>
  );
}
