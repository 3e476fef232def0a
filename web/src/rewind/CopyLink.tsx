import { Check, Link2 } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { useNarrow } from "../ui/useNarrow";
import styles from "./RewindPage.module.css";

export function CopyLink({ path }: { path: string }) {
  const link = location.origin + path;
  const [copied, setCopied] = useState<string>();
  const [isRefused, setRefused] = useState(false);
  const isNarrow = useNarrow();
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(link);
      setCopied(link);
    } catch {
      setRefused(true); // A page served over plain HTTP from another machine has no clipboard.
    }
  };
  const [icon, label] = copied === link ? [Check, "Link copied"] : [Link2, "Copy link"];
  return (
    <>
      {isNarrow ? (
        <IconButton icon={icon} label={label} onClick={copy} />
      ) : (
        <Button look="quiet" icon={icon} onClick={copy}>
          {label}
        </Button>
      )}
      {isRefused && (
        <Dialog title="Copy this link" onClose={() => setRefused(false)}>
          <input
            aria-label="Link"
            className={styles.link}
            readOnly
            value={link}
            onFocus={(event) => event.target.select()}
          />
        </Dialog>
      )}
    </>
  );
}
