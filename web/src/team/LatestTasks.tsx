import { Link } from "wouter";
import { TaskRows } from "../shell/history/TaskRows";
import { useFoundTasks } from "../shell/history/useFoundTasks";
import { buttonClass } from "../ui/Button";
import { Rows, Section } from "../ui/Section";
import { Problem } from "../ui/States";

const MOST = 5;

export function LatestTasks({ of }: { of: { bot: string } | { workspace: string } }) {
  const { found, tasks } = useFoundTasks({ ...of, limit: MOST });
  const all = found.data?.next && (
    <Link href={`/history?${new URLSearchParams(of)}`} className={buttonClass()}>
      All its tasks
    </Link>
  );
  return (
    <Section title="Tasks" action={all}>
      {!tasks && <Problem error={found.error} onRetry={found.refetch} />}
      {tasks &&
        (tasks.length ? <TaskRows tasks={tasks} /> : <Rows label="Tasks" none="It has had no task yet." />)}
    </Section>
  );
}
