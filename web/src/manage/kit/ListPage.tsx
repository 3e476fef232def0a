import type { UseQueryResult } from "@tanstack/react-query";
import { type LucideIcon, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { PageBody } from "../../shell/PageBody";
import { PageHeader } from "../../shell/PageHeader";
import { Button } from "../../ui/Button";
import { Rows } from "../../ui/Section";
import { Empty, Loading, Problem } from "../../ui/States";
import styles from "./kit.module.css";
import { useWithin, useWorkspaceName } from "./places";

type Props<Item> = {
  title: string;
  icon: LucideIcon;
  /** What these are for. It is above the list, or in its place while that is empty. */
  about: ReactNode;
  none: string;
  list: Pick<UseQueryResult<Item[]>, "data" | "error" | "isPending"> & { refetch: () => unknown };
  row: (item: Item) => ReactNode;
  /** The first is the usual one. Those that are false are left out. */
  adders?: (false | { label: string; icon?: LucideIcon; onClick: () => void })[];
  children?: ReactNode;
};

export function ListPage<Item>({ title, icon, about, none, list, row, adders = [], children }: Props<Item>) {
  const [path] = useLocation();
  const within = useWithin();
  const workspaceName = useWorkspaceName();
  const offered = adders.filter((each) => each !== false);
  return (
    <>
      <PageHeader title={title}>
        {offered.map(({ label, icon = Plus, onClick }) => (
          <Button key={label} icon={icon} onClick={onClick}>
            {label}
          </Button>
        ))}
      </PageHeader>
      <PageBody wide>
        {within && (
          <p className={styles.about}>
            Only those of {workspaceName(within)}. <Link href={path}>Show all</Link>
          </p>
        )}
        {list.isPending && <Loading what="the list" />}
        <Problem error={list.error} onRetry={() => list.refetch()} />
        {list.data?.length === 0 && (
          <div className={styles.none}>
            <Empty icon={icon} title={none}>
              <p>{about}</p>
            </Empty>
          </div>
        )}
        {!!list.data?.length && (
          <div className={styles.list}>
            <p className={styles.about}>{about}</p>
            <Rows label={title} none={none}>
              {list.data.map(row)}
            </Rows>
          </div>
        )}
        {!list.isPending && children}
      </PageBody>
    </>
  );
}
