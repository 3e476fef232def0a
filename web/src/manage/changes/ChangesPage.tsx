import { useInfiniteQuery } from "@tanstack/react-query";
import { ScrollText } from "lucide-react";
import { Link } from "wouter";
import { api, body } from "../../api/http";
import { useMay } from "../../api/team";
import type { Schemas } from "../../api/types";
import { useViewer } from "../../api/useViewer";
import { nameOfActor } from "../../text/actors";
import { Ago } from "../../ui/Ago";
import { Button } from "../../ui/Button";
import { AdminsOnly } from "../kit/AdminsOnly";
import { ListPage } from "../kit/ListPage";
import { useWhere, useWithin } from "../kit/places";
import styles from "./ChangesPage.module.css";
import { tellChange } from "./tellChange";

function ChangeRow({ change }: { change: Schemas["ChangeView"] }) {
  const { actor, kind, name, workspace, at } = change;
  const who = nameOfActor(actor, useViewer());
  const where = useWhere();
  return (
    <li className={styles.change}>
      <p>
        {actor.startsWith("task:") ? (
          <Link href={`/tasks/${actor.slice("task:".length)}`}>{who}</Link>
        ) : (
          <b>{who}</b>
        )}{" "}
        {tellChange(change)} {kind !== "notebook" && <b>{name}</b>}
      </p>
      <span>{!["token", "workspace", "machine"].includes(kind) && where(workspace)}</span>
      <Ago at={at} />
    </li>
  );
}

function Changes() {
  const workspace = useWithin();
  const pages = useInfiniteQuery({
    queryKey: ["changes", workspace],
    queryFn: ({ pageParam: cursor }) =>
      body(api.GET("/api/v1/changes", { params: { query: { workspace, cursor } } })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
    gcTime: 0,
  });
  return (
    <ListPage
      title="Changes"
      icon={ScrollText}
      none="Nothing has been changed yet"
      about="Who changed what in the set-up, newest first. What was done to a task is in that task."
      list={{ ...pages, data: pages.data?.pages.flatMap(({ items }) => items) }}
      row={(change) => <ChangeRow key={`${change.kind} ${change.id} ${change.version}`} change={change} />}
    >
      {pages.hasNextPage && (
        <Button className={styles.more} disabled={pages.isFetching} onClick={() => pages.fetchNextPage()}>
          Show earlier ones
        </Button>
      )}
    </ListPage>
  );
}

export const ChangesPage = () => (useMay()("admin") ? <Changes /> : <AdminsOnly title="Changes" />);
