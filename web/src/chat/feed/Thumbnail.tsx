import { ImageOff } from "lucide-react";
import { useState } from "react";
import styles from "./Row.module.css";

export function Thumbnail({ url, onClick }: { url: string; onClick: () => void }) {
  const [isGone, setGone] = useState(false);
  return (
    <button type="button" className={styles.thumbnail} aria-label="Enlarge the screenshot" onClick={onClick}>
      {isGone ? (
        <ImageOff size={16} aria-hidden />
      ) : (
        <img src={url} alt="" loading="lazy" decoding="async" onError={() => setGone(true)} />
      )}
    </button>
  );
}
