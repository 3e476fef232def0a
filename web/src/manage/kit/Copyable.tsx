import { Check, Copy } from "lucide-react";
import { useRef, useState } from "react";
import { IconButton } from "../../ui/Button";
import styles from "./kit.module.css";

export function Copyable({ what, text }: { what: string; text: string }) {
  const code = useRef<HTMLElement>(null);
  const [copied, setCopied] = useState("");
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(text);
    } catch {
      // A page served over plain HTTP from another machine has no clipboard.
      if (code.current) getSelection()?.selectAllChildren(code.current);
      if (document.execCommand("copy")) setCopied(text);
    }
  };
  return (
    <div className={styles.copyable}>
      <code ref={code}>{text}</code>
      <IconButton
        icon={copied === text ? Check : Copy}
        label={copied === text ? `Copied ${what}` : `Copy ${what}`}
        onClick={copy}
      />
    </div>
  );
}
