import type { UseQueryResult } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import { PageBody } from "../shell/PageBody";
import { PageHeader } from "../shell/PageHeader";
import { Empty, Loading, Problem } from "../ui/States";

/** The page of a bot or a workspace that `list` does not hold, or not yet. */
export function Missing({ kind, list }: { kind: string; list: UseQueryResult }) {
  const isAwaited = list.isPending || (list.isFetching && !list.isFetchedAfterMount);
  return (
    <>
      <PageHeader title={isAwaited ? "Loading" : "Not found"} />
      <PageBody>
        {isAwaited ? (
          <Loading what={`the ${kind}`} />
        ) : list.error ? (
          <Problem error={list.error} onRetry={list.refetch} />
        ) : (
          <Empty icon={SearchX} title={`There is no such ${kind}`}>
            <p>It may have been deleted, or you may have no role where it is.</p>
          </Empty>
        )}
      </PageBody>
    </>
  );
}
