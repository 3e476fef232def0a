import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { api, body } from "../api/http";
import type { Schemas } from "../api/types";
import { useStored } from "../ui/useStored";

const POLL_MS = 1500;
const SOONEST_MS = 1000;
const LATEST_MS = 60_000;

type Change = { verb: "takeover" | "resume"; hold: number | null };

/** A person goes before an API client. */
export const isFreeToTake = ({ state, client }: Schemas["ComputerView"]) =>
  state === "idle" || (state === "in_use" && client !== null);

/** A computer, and this browser's hold on it, which is extended for as long as its page is open. */
export function useHold(id: string) {
  const queries = useQueryClient();
  const queryKey = ["computer", id];
  const params = { path: { id } };
  const computer = useQuery({
    queryKey,
    queryFn: ({ signal }) => body(api.GET("/api/v1/computers/{id}", { params, signal })),
    refetchInterval: POLL_MS,
  });
  const [hold, setHold] = useStored<number | null>(`hold.${computer.data?.id}`, null);
  const change = useMutation({
    mutationFn: ({ verb, hold }: Change) =>
      body(api.POST(`/api/v1/computers/{id}/${verb}`, { params, body: { hold } })),
    onSuccess: async (view: Schemas["ComputerView"]) => {
      await queries.cancelQueries({ queryKey });
      setHold(view.hold);
      queries.setQueryData(queryKey, view);
    },
  });

  const isMine = hold !== null && computer.data?.hold === hold;
  const until = computer.data?.person_until;
  const { mutate } = change;
  useEffect(() => {
    if (!isMine || !until) return;
    const everyMs = Math.min(Math.max((Date.parse(until) - Date.now()) / 3, SOONEST_MS), LATEST_MS);
    const timer = setInterval(() => mutate({ verb: "takeover", hold }), everyMs);
    return () => clearInterval(timer);
  }, [isMine, until, hold, mutate]);

  return { computer, isMine, change };
}
