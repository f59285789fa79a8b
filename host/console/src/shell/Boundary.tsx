import { Component, type ReactNode } from "react";
import { Problem } from "../components/Problem";

interface Props {
  /** Going to another place clears the error. */
  place: string;
  children: ReactNode;
}

/** Keeps the sidebar usable when a page cannot render. */
export class Boundary extends Component<Props, { error?: unknown }> {
  override state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown) {
    return { error };
  }

  override componentDidUpdate(previous: Props) {
    if (this.state.error && previous.place !== this.props.place) this.setState({ error: undefined });
  }

  override render() {
    const { error } = this.state;
    return error ? <Problem error={error} onRetry={() => location.reload()} /> : this.props.children;
  }
}
