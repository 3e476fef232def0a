import { Markdown } from "../text/Markdown";
import { Printed } from "../text/Printed";

/** A task with a schema ends its text with the result, which is then shown once. */
function withoutLastJson(report: string): string {
  const start = report.lastIndexOf("```json");
  const isLast = start >= 0 && report.indexOf("```", start + 3) === report.trimEnd().length - 3;
  return isLast ? report.slice(0, start) : report;
}

export function Report({ report, result }: { report: string; result: unknown }) {
  if (result === null || result === undefined) return <Markdown text={report} />;
  return (
    <>
      <Markdown text={withoutLastJson(report)} />
      <Printed text={JSON.stringify(result, null, 2)} />
    </>
  );
}
