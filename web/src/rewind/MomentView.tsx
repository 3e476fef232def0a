import { lazy, Suspense, useState } from "react";
import { count, dollars } from "../text/format";
import { tellEvent } from "../text/telling";
import { Button } from "../ui/Button";
import { Fields } from "./Fields";
import styles from "./MomentView.module.css";
import type { Moment } from "./moments";
import { Screen } from "./Screen";
import { Standing } from "./Standing";
import { useThrottled } from "./useThrottled";

const Exchange = lazy(() => import("./exchange/Exchange"));
const PICTURE_MS = 100;
const exactly = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export function MomentView({ moment }: { moment: Moment }) {
  const pictured = useThrottled(moment, PICTURE_MS);
  const [opened, open] = useState<Moment["reply"]>(null);
  const { reply, event } = moment;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <section aria-label="This moment" tabIndex={0} className={styles.moment}>
      <div className={styles.columns}>
        <div>
          <h2 className={styles.title}>{tellEvent(event, moment.who)}</h2>
          <p className={styles.faint}>
            {exactly.format(new Date(moment.at))} · <code>{event.type}</code>
          </p>
          <Screen moment={pictured} />
        </div>
        <div className={styles.side}>
          <Standing moment={moment} />
          {reply && (
            <div className={styles.call}>
              <h3>{reply.version === moment.version ? "This model call" : "Last model call"}</h3>
              <p>
                The {reply.event.role}, {reply.event.request.model}
              </p>
              <p className={styles.faint}>
                {count(reply.event.usage.input_tokens)} tokens in, {count(reply.event.usage.output_tokens)}{" "}
                out, {dollars(reply.event.usage.usd)}
              </p>
              <Button onClick={() => open(reply)}>Show request and reply</Button>
            </div>
          )}
        </div>
        <Fields key={moment.version} value={detailsOf(moment)} />
      </div>
      <Suspense>{opened && <Exchange reply={opened} onClose={() => open(null)} />}</Suspense>
    </section>
  );
}

/** The event's fields, less those that show elsewhere on the page. */
function detailsOf({ event, actor }: Moment): object {
  const shared = { type: null, recorded_by: actor };
  if (event.type === "action_finished") {
    const { text, ...result } = event.result;
    return { action: event.call.name, ...event.call.input, result: text, ...result, ...shared };
  }
  if (event.type === "model_replied") {
    const calls = event.calls.map(({ name, input }) => ({ action: name, ...input }));
    return { ...event, calls, request: null, blocks: null, usage: null, ...shared };
  }
  return { ...event, ...("step" in event && { step: event.step + 1 }), ...shared };
}
