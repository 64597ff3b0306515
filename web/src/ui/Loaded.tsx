import type { ReactNode } from "react";
import { useCall } from "../call/store";
import { t } from "../strings";
import { Notice } from "./Notice";

type Query<T> = { data: T | undefined; isPending: boolean; error: Error | null; refetch: () => Promise<unknown> };
type Props<T> = { query: Query<T>; children: (data: T) => ReactNode };

/** A query's data once there is any. If a later fetch fails, the older data stays under the message. */
export function Loaded<T>({ query, children }: Props<T>): ReactNode {
  // A lost connection has its own notice, and heals by itself.
  const explained = useCall((state) => state.connection === "lost") && query.data !== undefined;
  return (
    <>
      {query.isPending && (
        <p className="loading" role="status">
          {t.common.loading}
        </p>
      )}
      {query.error && !explained && (
        <Notice tone="red" text={query.error.message}>
          <button onClick={() => void query.refetch()}>{t.common.tryAgain}</button>
        </Notice>
      )}
      {query.data !== undefined && children(query.data)}
    </>
  );
}
