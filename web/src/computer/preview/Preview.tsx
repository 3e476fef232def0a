import { useQuery } from "@tanstack/react-query";
import { AppWindow, ExternalLink, RotateCw } from "lucide-react";
import { useState } from "react";
import { api, body } from "../../api/http";
import { hasEnded, type Task } from "../../api/types";
import { useCanSteer } from "../../chat/useCanSteer";
import { moment } from "../../text/format";
import { buttonClass, IconButton } from "../../ui/Button";
import { Empty, Loading, Problem } from "../../ui/States";
import panels from "../panels.module.css";
import styles from "./Preview.module.css";
import type { usePorts } from "./usePorts";

const LINK_S = 12 * 3600;
// The app keeps its own origin, which is not the page's. It may not lead the page elsewhere.
const SANDBOX = "allow-scripts allow-same-origin allow-forms allow-modals allow-popups allow-downloads";

type Props = { task: Task; ports: ReturnType<typeof usePorts>; isShown: boolean };

export function Preview({ task, ports, isShown }: Props) {
  const [chosen, choose] = useState<number>();
  const [wasShown, setWasShown] = useState(isShown);
  if (isShown && !wasShown) setWasShown(true);
  const canSteer = useCanSteer(task);
  const listening = ports.data ?? [];
  const port = listening.find((each) => each === chosen) ?? listening[0];
  if (port !== undefined && chosen === undefined) choose(port);

  if (!wasShown) return null;
  if (port !== undefined && !canSteer)
    return (
      <Empty icon={AppWindow} title="The task serves an app">
        <p>Using it can change it, so that takes the role operator.</p>
      </Empty>
    );
  if (port !== undefined) return <App task={task} port={port} ports={listening} onChoose={choose} />;
  if (ports.isLoading) return <Loading what="the preview" />;
  if (ports.error)
    return (
      <div className={panels.padded}>
        <Problem error={ports.error} onRetry={ports.refetch} />
      </div>
    );
  if (!hasEnded(task))
    return (
      <Empty icon={AppWindow} title="Nothing to preview yet">
        <p>When the agent starts a web app, it shows here.</p>
      </Empty>
    );
  if (task.intent !== "app_create")
    return (
      <Empty icon={AppWindow} title="Nothing to preview">
        <p>The task has ended, and its programs with it.</p>
      </Empty>
    );
  return (
    <Empty icon={AppWindow} title="The preview has ended">
      <p>
        Its result files are kept. {task.status !== "CANCELLED" && "To see it again, ask for it in the chat."}
      </p>
    </Empty>
  );
}

type AppProps = { task: Task; port: number; ports: number[]; onChoose: (port: number) => void };

function App({ task, port, ports, onChoose }: AppProps) {
  const link = useQuery({
    queryKey: ["preview", task.id, port],
    queryFn: () =>
      body(
        api.POST("/api/v1/tasks/{id}/ports/{port}/preview", {
          params: { path: { id: task.id, port }, query: { expires_in_s: LINK_S } },
        }),
      ),
    staleTime: "static", // A new link reloads the app, which a reconnection must not do.
    gcTime: 0,
  });
  return (
    <>
      <div className={styles.stage}>
        <Problem error={link.error} onRetry={link.refetch} />
        {link.isPending && <Loading what="the preview" />}
        {link.isSuccess && (
          <iframe
            key={link.dataUpdatedAt}
            title={`The app on port ${port}`}
            src={link.data.url}
            sandbox={SANDBOX}
            referrerPolicy="no-referrer"
          />
        )}
      </div>
      <div className={`${panels.bar} ${styles.controls}`}>
        {ports.length === 1 ? (
          <code>localhost:{port}</code>
        ) : (
          <select aria-label="Port" value={port} onChange={(event) => onChoose(Number(event.target.value))}>
            {ports.map((each) => (
              <option key={each} value={each}>
                localhost:{each}
              </option>
            ))}
          </select>
        )}
        <p>{task.computer_until && `Stays up until ${moment(task.computer_until)}`}</p>
        <IconButton icon={RotateCw} label="Reload the preview" onClick={() => link.refetch()} />
        {link.data && (
          <a
            className={`${buttonClass("quiet")} ${styles.open}`}
            href={link.data.url}
            target="_blank"
            rel="noreferrer"
            aria-label="Open in a new tab"
            title="Open in a new tab"
          >
            <ExternalLink aria-hidden />
          </a>
        )}
      </div>
    </>
  );
}
