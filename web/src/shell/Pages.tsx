import { Compass } from "lucide-react";
import { lazy, Suspense } from "react";
import { Link, Redirect, Route, Switch, useLocation } from "wouter";
import { useMay, useMe } from "../api/team";
import { NewTask } from "../chat/NewTask";
import { TaskPage } from "../chat/TaskPage";
import { buttonClass } from "../ui/Button";
import { Empty, Loading } from "../ui/States";
import { ErrorBoundary } from "./ErrorBoundary";
import { HistoryPage } from "./history/HistoryPage";
import { InboxPage } from "./inbox/InboxPage";
import { PageHeader } from "./PageHeader";
import { useSetup } from "./setup/useSetup";

const RewindPage = lazy(async () => ({ default: (await import("../rewind/RewindPage")).RewindPage }));
const ComputerPage = lazy(async () => ({ default: (await import("../computer/ComputerPage")).ComputerPage }));
const ComputersPage = lazy(async () => ({
  default: (await import("./computers/ComputersPage")).ComputersPage,
}));
const SecretsPage = lazy(async () => ({
  default: (await import("../manage/secrets/SecretsPage")).SecretsPage,
}));
const ServersPage = lazy(async () => ({
  default: (await import("../manage/servers/ServersPage")).ServersPage,
}));
const PeoplePage = lazy(async () => ({ default: (await import("../manage/people/PeoplePage")).PeoplePage }));
const ChangesPage = lazy(async () => ({
  default: (await import("../manage/changes/ChangesPage")).ChangesPage,
}));
const BotPage = lazy(async () => ({ default: (await import("../team/bot/BotPage")).BotPage }));
const WorkspacePage = lazy(async () => ({
  default: (await import("../team/workspace/WorkspacePage")).WorkspacePage,
}));
const SchedulesPage = lazy(async () => ({
  default: (await import("../manage/schedules/SchedulesPage")).SchedulesPage,
}));
const RoutinesPage = lazy(async () => ({ default: (await import("../routines/RoutinesPage")).RoutinesPage }));
const RoutinePage = lazy(async () => ({ default: (await import("../routines/RoutinePage")).RoutinePage }));
const BatchPage = lazy(async () => ({ default: (await import("../routines/BatchPage")).BatchPage }));
const SetupPage = lazy(async () => ({ default: (await import("./setup/SetupPage")).SetupPage }));

export function Pages() {
  const [path] = useLocation();
  return (
    <ErrorBoundary resetBy={path} header={<PageHeader title="Error" />}>
      <Suspense fallback={<Loading what="the page" />}>
        <Switch>
          <Route path="/" component={Home} />
          <Route path="/tasks/:id">{({ id }) => <TaskPage key={id} id={id} />}</Route>
          <Route path="/tasks/:id/at/:version">
            {({ id, version }) => <RewindPage key={id} id={id} version={version} />}
          </Route>
          <Route path="/bots/:id">{({ id }) => <BotPage key={id} id={id} />}</Route>
          <Route path="/workspaces/:id">{({ id }) => <WorkspacePage key={id} id={id} />}</Route>
          <Route path="/inbox" component={InboxPage} />
          <Route path="/history" component={HistoryPage} />
          <Route path="/computers" component={ComputersPage} />
          <Route path="/computers/:id">{({ id }) => <ComputerPage key={id} id={id} />}</Route>
          <Route path="/secrets" component={SecretsPage} />
          <Route path="/servers" component={ServersPage} />
          <Route path="/people" component={PeoplePage} />
          <Route path="/changes" component={ChangesPage} />
          <Route path="/schedules" component={SchedulesPage} />
          <Route path="/routines" component={RoutinesPage} />
          <Route path="/routines/:id">{({ id }) => <RoutinePage key={id} id={id} />}</Route>
          <Route path="/batches/:id">{({ id }) => <BatchPage key={id} id={id} />}</Route>
          <Route path="/setup" component={SetupPage} />
          <Route component={NotFound} />
        </Switch>
      </Suspense>
    </ErrorBoundary>
  );
}

function Home() {
  const { data: setup, isFetched, failureCount } = useSetup();
  const [{ data: me }, may] = [useMe(), useMay()];
  if (me && !may("operator")) return <Redirect to="/history" replace />;
  if (!isFetched && !failureCount) return <Loading what="the page" />;
  return setup?.ready === false ? <SetupPage /> : <NewTask />;
}

function NotFound() {
  return (
    <>
      <PageHeader title="Not found" />
      <Empty icon={Compass} title="There is no page at this address">
        <p>Check the link, or look for the task in the history.</p>
        <Link href="/history" className={buttonClass()}>
          Open history
        </Link>
      </Empty>
    </>
  );
}
