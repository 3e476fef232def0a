import { useQuery } from "@tanstack/react-query";
import { api, body } from "./http";
import type { Schemas } from "./types";

/** `cpu` is in cores, so 1 is one core kept busy. It is null until there are two readings. */
export type Computer = Schemas["ComputerView"] & { cpu: number | null };
type Reading = { atMs: number; cpuS: number };

export const MEASURED_EVERY_MS = 3000;
// A machine measures by its own clock, so the rate between two neighbouring readings would jump about.
const WINDOW_MS = 5 * MEASURED_EVERY_MS;

let readings = new Map<string, Reading[]>();

function rateOf(series: Reading[] = []): number | null {
  const [first, last] = [series[0], series.at(-1)];
  if (!first || !last || last.atMs - first.atMs < MEASURED_EVERY_MS * 0.9) return null;
  return ((last.cpuS - first.cpuS) * 1000) / (last.atMs - first.atMs);
}

async function listComputers(): Promise<Computer[]> {
  const { items } = await body(api.GET("/api/v1/computers"));
  const [before, atMs] = [readings, performance.now()];
  readings = new Map();
  for (const { id, load } of items) {
    if (!load) continue;
    // A desktop that starts again counts from nothing.
    const kept = before.get(id)?.filter((old) => atMs - old.atMs < WINDOW_MS && old.cpuS <= load.cpu_s);
    readings.set(id, [...(kept ?? []), { atMs, cpuS: load.cpu_s }]);
  }
  return items.map((computer) => ({ ...computer, cpu: rateOf(readings.get(computer.id)) }));
}

export const useComputers = ({ enabled = true } = {}) =>
  useQuery({ queryKey: ["computers"], queryFn: listComputers, refetchInterval: MEASURED_EVERY_MS, enabled });
