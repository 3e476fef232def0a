import { useQuery } from "@tanstack/react-query";
import { ChevronRight, Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { EventOf, Logged } from "../../api/types";
import { plural } from "../../text/format";
import { buttonClass } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { Loading, Problem } from "../../ui/States";
import { LongText } from "../Fields";
import { useObjectUrl, useSource } from "../source";
import styles from "./Exchange.module.css";
import { Parts } from "./Parts";
import { type Message, partsOf, type Request, readRequest } from "./reading";

type Props = { reply: Logged<EventOf<"model_replied">>; onClose: () => void };

export default function Exchange({ reply: { version, event }, onClose }: Props) {
  const source = useSource();
  return (
    <Dialog wide title={`The ${event.role}’s call at event ${version}`} onClose={onClose}>
      <div className={styles.sides}>
        <Side
          name="Request"
          load={(signal) => source.request(version, signal)}
          file={`request-${version}.json`}
          read={readRequest}
          show={(read) => <RequestView request={read} />}
        />
        <Side
          name="Reply"
          load={(signal) => source.blob(event.blocks, signal)}
          file={`reply-${version}.json`}
          read={partsOf}
          show={(parts) => <Parts parts={parts} />}
        />
      </div>
    </Dialog>
  );
}

type SideProps<Sent, Read> = {
  name: string;
  load: (signal: AbortSignal) => Promise<Blob>;
  file: string;
  read: (sent: Sent) => Read;
  show: (read: Read) => ReactNode;
};

function Side<Sent, Read>({ name, load, file, read, show }: SideProps<Sent, Read>) {
  const { data, error, isPending, refetch } = useQuery({
    queryKey: ["exchange", useSource().key, file],
    queryFn: async ({ signal }) => {
      const sent = await load(signal);
      return { sent, shown: read(JSON.parse(await sent.text())) };
    },
    staleTime: "static",
    gcTime: 0, // A request with its pictures is megabytes.
  });
  const url = useObjectUrl(data?.sent);
  return (
    <section aria-label={name} className={styles.side}>
      <div className={styles.heading}>
        <h3>{name}</h3>
        {url && (
          <a className={buttonClass("quiet")} href={url} download={file}>
            <Download aria-hidden />
            Download JSON
          </a>
        )}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <div className={styles.content} tabIndex={0}>
        {isPending && <Loading what={`the ${name.toLowerCase()}`} />}
        <Problem error={error} onRetry={refetch} />
        {data && show(data.shown)}
      </div>
    </section>
  );
}

function RequestView({ request: { settings, system, tools, messages } }: { request: Request }) {
  return (
    <div>
      <Fold title="Model and settings">
        <LongText text={settings} isCode />
      </Fold>
      <Fold title="System prompt">
        <Parts parts={system} />
      </Fold>
      {tools.length > 0 && (
        <Fold title={plural(tools.length, "tool")}>
          <div>
            {tools.map(({ name, description, schema }) => (
              <Fold key={name} title={name} hint={description}>
                <LongText text={description} />
                <LongText text={schema} isCode />
              </Fold>
            ))}
          </div>
        </Fold>
      )}
      {messages.map((message, place) => (
        <Fold
          key={place}
          title={`${place + 1}. ${message.role}`}
          hint={hintOf(message)}
          startsOpen={place === messages.length - 1}
        >
          <Parts parts={message.parts} />
        </Fold>
      ))}
    </div>
  );
}

const hintOf = ({ parts }: Message) =>
  parts
    .map((part) =>
      part.kind === "picture" ? "Picture" : (part.label ?? ("text" in part && part.text.slice(0, 120))),
    )
    .filter((hint) => hint && !hint.startsWith("Thinking"))
    .join(" · ");

type FoldProps = { title: string; hint?: string; startsOpen?: boolean; children: ReactNode };

/** What is folded away is not drawn, so a long conversation opens quickly. */
function Fold({ title, hint, startsOpen = false, children }: FoldProps) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details
      className={styles.fold}
      open={isOpen}
      onToggle={(event) => event.target === event.currentTarget && setOpen(event.currentTarget.open)}
    >
      <summary>
        <ChevronRight aria-hidden />
        <b>{title}</b>
        {!isOpen && <span>{hint}</span>}
      </summary>
      {isOpen && <div>{children}</div>}
    </details>
  );
}
