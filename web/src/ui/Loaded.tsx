import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { t } from "../strings";
import { Notice } from "./Notice";

type Props<T> = { query: UseQueryResult<T>; children: (data: T) => ReactNode };

/** A query's data once there is any. If a later fetch fails, the older data stays under the message. */
export function Loaded<T>({ query, children }: Props<T>): ReactNode {
  return (
    <>
      {query.isPending && (
        <p className="loading" role="status">
          {t.common.loading}
        </p>
      )}
      {query.error && (
        <Notice tone="red" text={query.error.message}>
          <button onClick={() => void query.refetch()}>{t.common.tryAgain}</button>
        </Notice>
      )}
      {query.data !== undefined && children(query.data)}
    </>
  );
}
