import { Component, type ReactNode } from "react";

import { Button } from "./Button";
import { ErrorNotice } from "./Notice";

/** Keeps one pane that cannot be drawn from blanking the whole window. */
export class CrashBoundary extends Component<{ children: ReactNode }, { error: unknown }> {
  state: { error: unknown } = { error: null };

  static getDerivedStateFromError(error: unknown) {
    return { error };
  }

  render() {
    if (this.state.error === null) return this.props.children;
    const retry = <Button onClick={() => this.setState({ error: null })}>Try again</Button>;
    return (
      <div className="load-error">
        <ErrorNotice error={this.state.error} action={retry} />
      </div>
    );
  }
}
