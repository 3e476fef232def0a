import { SearchX } from "lucide-react";
import { Link } from "wouter";
import { nameOf } from "../api/types";
import { useLiveTasks } from "../api/useLiveTasks";
import { useTaskLog } from "../api/useTaskLog";
import { AgentLayout } from "../computer/AgentLayout";
import { PageHeader } from "../shell/PageHeader";
import { useParser } from "../text/useParser";
import { Empty, Loading } from "../ui/States";
import { Chat } from "./Chat";
import { TaskControls } from "./header/TaskControls";

export function TaskPage({ id }: { id: string }) {
  const log = useTaskLog(id);
  const listed = useLiveTasks((live) => live.tasks.get(id));
  const task = useParser().isFetched ? log.task : null; // Or its words would first show unformatted.
  const known = log.gone ? undefined : (task ?? listed);
  return (
    <>
      <PageHeader title={known ? nameOf(known) : "Task"}>{task && <TaskControls task={task} />}</PageHeader>
      {task ? (
        <AgentLayout task={task} events={log.events}>
          <Chat task={task} log={log} />
        </AgentLayout>
      ) : log.gone ? (
        <Empty icon={SearchX} title="There is no such task">
          <p>
            It may have been deleted. <Link href="/history">Look in the history</Link>
          </p>
        </Empty>
      ) : (
        <Loading what="the task" />
      )}
    </>
  );
}
