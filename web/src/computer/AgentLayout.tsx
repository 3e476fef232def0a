import type { ReactNode } from "react";
import type { Task } from "../api/types";

export function AgentLayout({ children }: { task: Task; children: ReactNode }) {
  return children;
}
