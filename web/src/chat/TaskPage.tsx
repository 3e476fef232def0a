import { useTaskLog } from "../api/useTaskLog";
import { AgentLayout } from "../computer/AgentLayout";
import { Waiting } from "./Waiting";

export function TaskPage({ id }: { id: string }) {
  const { task } = useTaskLog(id);
  return (
    task && (
      <AgentLayout task={task}>
        <Waiting task={task} />
      </AgentLayout>
    )
  );
}
