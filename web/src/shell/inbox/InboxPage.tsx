import { Bell, BellOff, BellRing, Inbox } from "lucide-react";
import { memo, useId, useState } from "react";
import { Link } from "wouter";
import { nameOf, type Task } from "../../api/types";
import { useLiveTasks, waitingOf } from "../../api/useLiveTasks";
import { Waiting } from "../../chat/Waiting";
import { dollars } from "../../text/format";
import { Ago } from "../../ui/Ago";
import { Button } from "../../ui/Button";
import { Empty, Loading } from "../../ui/States";
import { PageBody } from "../PageBody";
import { PageHeader } from "../PageHeader";
import styles from "./InboxPage.module.css";
import { useNotifications } from "./useNotifications";

const AT_ONCE = 30;

export function InboxPage() {
  const live = useLiveTasks();
  const waiting = waitingOf(live);
  const [shown, setShown] = useState(AT_ONCE);
  return (
    <>
      <PageHeader title="Inbox">
        <NotificationsButton />
      </PageHeader>
      <PageBody>
        {!live.isListed && <Loading what="the inbox" />}
        {live.isListed && !waiting.length && (
          <Empty icon={Inbox} title="Nothing needs you">
            <p>When a task asks for help or for approval, or is paused, you can answer it here.</p>
          </Empty>
        )}
        {live.isListed &&
          waiting.slice(0, shown).map((task, place) => <Item key={task.id} task={task} place={place} />)}
        {waiting.length > shown && <Button onClick={() => setShown(shown + AT_ONCE)}>Show more</Button>}
      </PageBody>
    </>
  );
}

const Item = memo(({ task, place }: { task: Task; place: number }) => {
  const heading = useId();
  return (
    <article aria-labelledby={heading} className={styles.item}>
      <header>
        <h2 id={heading}>
          <Link href={`/tasks/${task.id}`}>{nameOf(task)}</Link>
        </h2>
        <span>
          {dollars(task.usage.usd)} · <Ago at={task.updated_at} />
        </span>
      </header>
      <Waiting task={task} place={place} />
    </article>
  );
});

function NotificationsButton() {
  const { permission, isOn, turnOn, turnOff } = useNotifications();
  if (permission === "impossible") return null;
  if (permission === "denied") {
    return (
      <p className={styles.blocked} title="Allow them in the browser's settings for this site.">
        <BellOff aria-hidden /> The browser blocks notifications
      </p>
    );
  }
  return (
    <Button look={isOn ? "quiet" : "plain"} icon={isOn ? BellRing : Bell} onClick={isOn ? turnOff : turnOn}>
      {isOn ? "Turn off notifications" : "Notify me"}
    </Button>
  );
}
