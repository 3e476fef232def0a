import { lazy, Suspense, useEffect } from "react";
import { Route, Switch } from "wouter";
import { followTasks } from "../api/useLiveTasks";
import { NewTask } from "../chat/NewTask";
import { TaskPage } from "../chat/TaskPage";

const RewindPage = lazy(async () => ({ default: (await import("../rewind/RewindPage")).RewindPage }));
const ComputerPage = lazy(async () => ({ default: (await import("../computer/ComputerPage")).ComputerPage }));

export function App() {
  useEffect(followTasks, []);
  return (
    <main style={{ display: "flex", flexDirection: "column", height: "100%" }}>
      <Suspense>
        <Switch>
          <Route path="/" component={NewTask} />
          <Route path="/tasks/:id">{({ id }) => <TaskPage key={id} id={id} />}</Route>
          <Route path="/tasks/:id/at/:version">{(at) => <RewindPage key={at.id} {...at} />}</Route>
          <Route path="/computers/:id">{({ id }) => <ComputerPage key={id} id={id} />}</Route>
        </Switch>
      </Suspense>
    </main>
  );
}
