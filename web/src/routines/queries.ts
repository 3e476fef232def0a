import { useQuery } from "@tanstack/react-query";
import { api, body } from "../api/http";
import { queries } from "../api/queries";
import { allOf } from "../api/team";
import type { Schemas } from "../api/types";

export type Routine = Schemas["RoutineView"];
export type Script = Schemas["ScriptView"];
export type Batch = Schemas["BatchView"];
export type LedgerRow = Schemas["RowView"];

export const ACTIVE_POLL_MS = 1000;
export const IDLE_POLL_MS = 15_000;

export const at = (id: string) => ({ params: { path: { id } } });
export const versionUrl = (id: string, number: number) => `/api/v1/routines/${id}/versions/${number}`;
export const refreshRoutines = () => queries.invalidateQueries({ queryKey: ["routines"] });

export const useRoutines = (workspace?: string) =>
  useQuery({
    queryKey: ["routines", "list", workspace],
    queryFn: () =>
      allOf((cursor) => api.GET("/api/v1/routines", { params: { query: { workspace, cursor } } })),
    refetchInterval: IDLE_POLL_MS,
  });

/** The latest, newest first. */
export const useBatches = (query: { routine?: string; workspace?: string }) =>
  useQuery({
    queryKey: ["routines", "batches", query],
    queryFn: async () => (await body(api.GET("/api/v1/batches", { params: { query } }))).items,
    refetchInterval: ({ state }) =>
      state.data?.some(({ active }) => active) ? ACTIVE_POLL_MS : IDLE_POLL_MS,
  });
