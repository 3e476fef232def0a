import { lazy, Suspense, useEffect } from "react";
import { Redirect, Route, Switch } from "wouter";
import { useMe } from "../api/team";
import { ErrorBoundary } from "./ErrorBoundary";
import { SignIn } from "./session/SignIn";
import { useSession } from "./session/useSession";
import { setWanted } from "./session/wanted";
import { useTheme } from "./useTheme";
import { Workspace } from "./Workspace";

const FilePage = lazy(() => import("../rewind/file/FilePage"));

export function App() {
  useTheme();
  return (
    <ErrorBoundary>
      <Switch>
        <Route path="/sign-in" component={SignIn} />
        <Route path="/replay">
          <Suspense>
            <FilePage />
          </Suspense>
        </Route>
        <Route component={SignedIn} />
      </Switch>
    </ErrorBoundary>
  );
}

function SignedIn() {
  const { data: isSignedIn, isFetched } = useSession();
  useEffect(() => (isSignedIn ? setWanted() : undefined), [isSignedIn]);
  if (isSignedIn === false) {
    setWanted(location.pathname + location.search);
    return <Redirect to="/sign-in" replace />;
  }
  return isFetched ? <WithRoles /> : null;
}

function WithRoles() {
  return useMe().isFetched ? <Workspace /> : null;
}
