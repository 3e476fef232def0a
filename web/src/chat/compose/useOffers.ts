import { useEffect, useEffectEvent, useState } from "react";
import { type Offer, offerOf } from "./attachments";

const hasFiles = (transfer: DataTransfer | null): transfer is DataTransfer =>
  !!transfer?.types.includes("Files");

/** Hears files that are dropped or pasted anywhere on the page. True while some are held over it. */
export function useOffers(onOffer: (offer: Offer) => void): boolean {
  const [depth, setDepth] = useState(0);
  const take = useEffectEvent((event: Event, transfer: DataTransfer) => {
    event.preventDefault();
    onOffer(offerOf(transfer));
  });
  useEffect(() => {
    const listening = new AbortController();
    const onDrag = (
      type: "dragenter" | "dragleave" | "dragover" | "drop",
      then: (event: DragEvent) => void,
    ) =>
      addEventListener(type, (event) => hasFiles(event.dataTransfer) && then(event), {
        signal: listening.signal,
      });
    onDrag("dragenter", () => setDepth((depth) => depth + 1));
    onDrag("dragleave", () => setDepth((depth) => Math.max(depth - 1, 0)));
    onDrag("dragover", (event) => event.preventDefault());
    onDrag("drop", (event) => {
      setDepth(0);
      take(event, event.dataTransfer as DataTransfer);
    });
    const onPaste = (event: ClipboardEvent) => {
      const transfer = event.clipboardData;
      // Cells copied from a spreadsheet come with a picture of themselves.
      const isText = transfer?.types.includes("text/html") && transfer.getData("text/plain");
      if (hasFiles(transfer) && !isText) take(event, transfer);
    };
    document.addEventListener("paste", onPaste, { signal: listening.signal });
    return () => listening.abort();
  }, []);
  return depth > 0;
}
