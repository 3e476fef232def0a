import { ImageOff } from "lucide-react";
import { useState } from "react";
import { oneLine } from "../../text/calls";
import { Dialog } from "../../ui/Dialog";
import { Pointer } from "../../ui/Pointer";
import { Empty } from "../../ui/States";
import styles from "./ShotDialog.module.css";
import type { Shot } from "./shots";

export function ShotDialog({ shot, onClose }: { shot: Shot; onClose: () => void }) {
  const [size, setSize] = useState<[number, number] | "missing" | null>(null);
  return (
    <Dialog wide title={oneLine(shot.title, 80)} onClose={onClose}>
      {size === "missing" ? (
        <Empty icon={ImageOff} title="This screenshot is no longer kept, or could not be loaded" />
      ) : (
        <div className={styles.shot}>
          <img
            src={shot.url}
            alt="The screen"
            onLoad={({ currentTarget }) => setSize([currentTarget.naturalWidth, currentTarget.naturalHeight])}
            onError={() => setSize("missing")}
          />
          {size && <Pointer call={shot.call} size={size} />}
        </div>
      )}
    </Dialog>
  );
}
