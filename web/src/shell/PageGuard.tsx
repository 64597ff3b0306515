import { Component, type ReactNode } from "react";
import { messageOf } from "../format";
import { t } from "../strings";
import { Notice } from "../ui/Notice";

type State = { fault: string | null };

/** A page that cannot be drawn must not take the call and the menu down with it. */
export class PageGuard extends Component<{ children: ReactNode }, State> {
  state: State = { fault: null };

  static getDerivedStateFromError(error: unknown): State {
    return { fault: messageOf(error) };
  }

  render(): ReactNode {
    if (this.state.fault === null) return this.props.children;
    return (
      <div className="page">
        <Notice tone="red" text={t.errors.page(this.state.fault)} verbatim />
      </div>
    );
  }
}
