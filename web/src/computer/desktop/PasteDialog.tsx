import { useState } from "react";
import { Button } from "../../ui/Button";
import { Dialog, DialogActions } from "../../ui/Dialog";
import { Problem } from "../../ui/States";
import styles from "./Desktop.module.css";

type Props = { onPaste: (text: string) => Error | null; onClose: () => void };

/** It needs no leave to read the clipboard, and is also how a phone or an input method types. */
export function PasteDialog({ onPaste, onClose }: Props) {
  const [text, setText] = useState("");
  const [problem, setProblem] = useState<Error | null>(null);
  const send = () => {
    const refusal = onPaste(text);
    if (refusal) setProblem(refusal);
    else onClose();
  };
  return (
    <Dialog title="Paste into the desktop" onClose={onClose}>
      <div className={styles.paste}>
        <p>It goes where the desktop’s cursor is, and is not recorded.</p>
        <textarea
          aria-label="Text to paste"
          rows={4}
          spellCheck={false}
          autoCapitalize="off"
          autoComplete="off"
          value={text}
          onChange={(event) => {
            setText(event.target.value);
            setProblem(null);
          }}
        />
        <Problem error={problem} />
      </div>
      <DialogActions>
        <Button onClick={onClose}>Cancel</Button>
        <Button look="primary" disabled={!text} onClick={send}>
          Paste
        </Button>
      </DialogActions>
    </Dialog>
  );
}
