import type { Task } from "../api/types";
import { Markdown } from "../text/Markdown";
import { Printed } from "../text/Printed";
import { ComputerLinks } from "./ComputerLinks";

/** A task with a schema ends its text with the result, which is then shown once. */
function withoutLastJson(report: string): string {
  const start = report.lastIndexOf("```json");
  const isLast = start >= 0 && report.indexOf("```", start + 3) === report.trimEnd().length - 3;
  return isLast ? report.slice(0, start) : report;
}

export function Report({ task, report, result }: { task: Task; report: string; result: unknown }) {
  const hasResult = result !== null && result !== undefined;
  return (
    <ComputerLinks task={task}>
      <Markdown text={hasResult ? withoutLastJson(report) : report} />
      {hasResult && <Printed text={JSON.stringify(result, null, 2)} />}
    </ComputerLinks>
  );
}
