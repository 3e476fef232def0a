import { useQuery } from "@tanstack/react-query";
import { api, body } from "../../api/http";
import type { Schemas } from "../../api/types";
import { MEASURED_EVERY_MS } from "../../api/useComputers";

export type Machine = Schemas["MachineView"];

export const useMachines = () =>
  useQuery({
    queryKey: ["machines"],
    queryFn: async () => (await body(api.GET("/api/v1/machines"))).items,
    refetchInterval: MEASURED_EVERY_MS,
  });
