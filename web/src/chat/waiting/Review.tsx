import { useQuery } from "@tanstack/react-query";
import { Eye } from "lucide-react";
import { api, body } from "../../api/http";
import type { Schemas, Task } from "../../api/types";
import { Exact } from "../../text/Exact";
import { Problem } from "../../ui/States";
import { CallInput } from "../CallInput";
import { Files } from "../files/Files";
import { Report } from "../Report";
import { useCanSteer } from "../useCanSteer";
import { Card } from "./Card";
import { Decision } from "./Decision";
import styles from "./Waiting.module.css";

type Approval = Schemas["ApprovalView"];

const TITLES = {
  plan: "Approve this plan?",
  actions: "Approve these actions?",
  result: "Approve this result?",
};

function Steps({ task }: { task: Task }) {
  const done = task.plan.filter((step) => step.status === "COMPLETED").length;
  return (
    <ol className={styles.list} start={done + 1}>
      {task.plan.slice(done).map(({ goal, check }, index) => (
        <li key={index}>
          <p className={styles.reason}>{goal}</p>
          <p className={styles.aside}>Done when: {check}</p>
        </li>
      ))}
    </ol>
  );
}

function Calls({ reason, approval: { calls, marked } }: { reason: string; approval: Approval }) {
  // When the agent itself asks, it asks about all the other calls.
  const acts = [...calls.entries()].filter(([, call]) => call.name !== "request_approval");
  const asksForAll = acts.length < calls.length;
  return (
    <>
      <p className={styles.reason}>{reason.replace("Its next actions wait for approval. ", "")}</p>
      <p className={styles.aside}>
        {acts.length
          ? "Approving runs exactly this, in order:"
          : "Approving runs nothing yet. It tells the agent to go ahead."}
      </p>
      <ol className={styles.list} aria-label="What would run" hidden={!acts.length}>
        {acts.map(([index, call]) => (
          <li key={index}>
            <p className={styles.call}>
              <code>
                <Exact text={call.name} />
              </code>
              {(asksForAll || marked.includes(index)) && <span className={styles.flag}>Needs approval</span>}
            </p>
            <CallInput call={call} />
          </li>
        ))}
      </ol>
    </>
  );
}

async function listFiles(id: string) {
  const files: Schemas["FileView"][] = [];
  let cursor: string | undefined;
  do {
    const page = await body(
      api.GET("/api/v1/tasks/{id}/files", { params: { path: { id }, query: { cursor } } }),
    );
    files.push(...page.items);
    cursor = page.next ?? undefined;
  } while (cursor);
  return files;
}

function Result({ task }: { task: Task }) {
  const files = useQuery({ queryKey: ["files", task.id, task.version], queryFn: () => listFiles(task.id) });
  return (
    <>
      <Report task={task} report={task.report ?? ""} result={task.result} />
      <Files taskId={task.id} files={files.data ?? []} />
      <Problem error={files.error} onRetry={files.refetch} />
    </>
  );
}

export function Review({ task, approval, place }: { task: Task; approval: Approval; place?: number }) {
  const canSteer = useCanSteer(task);
  return (
    <Card task={task} icon={Eye} title={TITLES[approval.subject]}>
      {approval.subject === "plan" && <Steps task={task} />}
      {approval.subject === "actions" && <Calls reason={task.reason ?? ""} approval={approval} />}
      {approval.subject === "result" && <Result task={task} />}
      {canSteer && <Decision task={task} place={place} />}
    </Card>
  );
}
