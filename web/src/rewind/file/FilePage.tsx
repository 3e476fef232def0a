import { useMutation } from "@tanstack/react-query";
import { FileArchive, FolderOpen } from "lucide-react";
import { type DragEvent, useEffect, useRef, useState } from "react";
import { ErrorBoundary } from "../../shell/ErrorBoundary";
import header from "../../shell/PageHeader.module.css";
import { useTitle } from "../../shell/useTitle";
import frame from "../../shell/Workspace.module.css";
import { Button } from "../../ui/Button";
import { Empty, Loading, Problem } from "../../ui/States";
import styles from "../RewindPage.module.css";
import { Timeline } from "../Timeline";
import { type Export, openExport } from "./openExport";

/** The file that `deskhand replay --open` hands over. */
async function handedOver(key: string) {
  const answer = await fetch(`/export/${key}`).catch(() => null);
  if (!answer?.ok) throw new Error("The file is no longer offered. Run `deskhand replay FILE --open` again.");
  return answer.blob();
}

/** The timeline of an export. It needs no sign-in, since it asks the gateway for nothing. */
export default function FilePage() {
  const [asked] = useState(() => new URLSearchParams(location.hash.slice(1)));
  const input = useRef<HTMLInputElement>(null);
  const { data, error, isPending, variables, mutate } = useMutation({
    mutationFn: async (file: File | string) =>
      openExport(typeof file === "string" ? await handedOver(file) : file),
    gcTime: 0,
  });
  useEffect(() => {
    const key = asked.get("file");
    if (key && /^[0-9a-f]{32}$/.test(key)) mutate(key);
  }, [asked, mutate]);
  const title = data ? `Export: ${data.name}` : "Open an export";
  useTitle(title);
  const open = (files: FileList | null) => files?.[0] && mutate(files[0]);
  const drop = (event: DragEvent) => {
    event.preventDefault();
    open(event.dataTransfer.files);
  };
  return (
    <main className={frame.page} onDragOver={(event) => event.preventDefault()} onDrop={drop}>
      <header className={header.header}>
        <h1 title={title}>{title}</h1>
        <div className={header.controls}>
          <Button look={data ? "plain" : "primary"} icon={FolderOpen} onClick={() => input.current?.click()}>
            Choose a file
          </Button>
          <input
            ref={input}
            type="file"
            hidden
            onChange={({ target }) => {
              open(target.files);
              target.value = "";
            }}
          />
        </div>
      </header>
      {data && (
        <ErrorBoundary key={data.source.key} cause="The file holds something that deskhand does not write.">
          <Opened file={data} start={typeof variables === "string" ? Number(asked.get("at")) : 0} />
        </ErrorBoundary>
      )}
      {isPending && <Loading what="the file" />}
      {error && (
        <div className={styles.refusal}>
          <Problem error={error} />
        </div>
      )}
      {!(data || isPending) && (
        <Empty icon={FileArchive} title="Drop an exported task here">
          <p>It is read in this browser, and sent nowhere.</p>
        </Empty>
      )}
    </main>
  );
}

function Opened({ file: { source, events }, start }: { file: Export; start: number }) {
  const within = (version: number) => Math.min(Math.max(Math.round(version), 1), events.length);
  const [version, setVersion] = useState(within(start || events.length));
  return (
    <Timeline
      source={source}
      events={events}
      viewer=""
      version={version}
      go={(to) => setVersion(within(to))}
    />
  );
}
