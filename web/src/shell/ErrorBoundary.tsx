import { CircleAlert, RefreshCw } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Button } from "../ui/Button";
import { Empty } from "../ui/States";

type Props = { resetBy?: string; header?: ReactNode; cause?: string; children: ReactNode };
type State = { fault: string | null; resetBy?: string };

// Chromium's and Firefox's words, Safari's, and Vite's.
const MISSING_PART = /dynamically imported module|module script failed|Unable to preload/i;

export class ErrorBoundary extends Component<Props, State> {
  state: State = { fault: null };

  static getDerivedStateFromError = (error: unknown) => ({ fault: String(error) });

  static getDerivedStateFromProps = ({ resetBy }: Props, state: State) =>
    resetBy === state.resetBy ? null : { fault: null, resetBy };

  render() {
    const { fault } = this.state;
    if (fault === null) return this.props.children;
    const reload = (
      <Button look="primary" onClick={() => location.reload()}>
        Reload
      </Button>
    );
    return (
      <>
        {this.props.header}
        {MISSING_PART.test(fault) ? (
          <Empty icon={RefreshCw} title="This page needs a reload">
            <p>deskhand has been updated since you opened it, or could not be reached just now.</p>
            {reload}
          </Empty>
        ) : (
          <Empty icon={CircleAlert} title="This page could not be shown">
            <p>{this.props.cause ?? "The fault is in the page, so your tasks go on."}</p>
            <p>
              <code>{fault.slice(0, 300)}</code>
            </p>
            {reload}
          </Empty>
        )}
      </>
    );
  }
}
