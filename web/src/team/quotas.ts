import type { Workspace } from "../api/team";
import { dollars } from "../text/format";

const money = (usd: number) => dollars(usd).replace(/\.00$/, "");

export const QUOTAS = [
  { name: "tasks", short: "Tasks", long: "Tasks running", label: "Tasks at once", shown: String, step: 1 },
  {
    name: "computers",
    short: "Computers",
    long: "Computers in use",
    label: "Computers at once",
    shown: String,
    step: 1,
  },
  {
    name: "daily_usd",
    short: "Today",
    long: "Spent today",
    label: "Dollars a day",
    shown: money,
    step: "any",
  },
] as const;

export const usesOf = ({ used, quotas }: Workspace) =>
  QUOTAS.map((each) => {
    const [use, quota] = [used[each.name], quotas[each.name]];
    return { ...each, used: use, quota, isFull: quota !== null && use >= quota };
  });
