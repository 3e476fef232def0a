import { useMutation } from "@tanstack/react-query";
import { bytes } from "../text/format";
import { Button } from "../ui/Button";
import { Problem } from "../ui/States";
import { type Stored, useSource } from "./source";

const KEPT_MS = 60_000;

export function BlobLink({ blob }: { blob: Stored & { size: number } }) {
  const source = useSource();
  const saving = useMutation({
    mutationFn: async () => {
      const href = URL.createObjectURL(await source.blob(blob));
      Object.assign(document.createElement("a"), { href, download: blob.sha256.slice(0, 12) }).click();
      setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
    },
  });
  if (source.urlOf)
    return (
      <a href={source.urlOf(blob)} target="_blank" rel="noreferrer">
        Open ({bytes(blob.size)})
      </a>
    );
  return (
    <>
      <Button onClick={() => saving.mutate()}>Save ({bytes(blob.size)})</Button>
      <Problem error={saving.error} />
    </>
  );
}
