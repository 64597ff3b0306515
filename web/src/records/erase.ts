import { api } from "../api/client";
import { Refusal } from "../api/routes";
import { queryClient, refresh } from "../api/queries";
import { dropDrafts, recordsWithDrafts } from "./drafts";

/** After a hard forget: drops the drafts of these records, and everything that was fetched before. */
export async function eraseFromPage(records: string[]): Promise<void> {
  records.forEach(dropDrafts);
  queryClient.removeQueries({ type: "inactive" });
  // What is on screen is replaced and not emptied, so that open forms stay open.
  await refresh();
  // A fetch that fails keeps its older answer.
  await queryClient.resetQueries({ predicate: ({ state }) => state.status === "error" && state.data !== undefined });
}

/** For a page that was away, and so was not told which records were forgotten. One that was only undone keeps its draft. */
export async function dropForgottenDrafts(): Promise<void> {
  for (const id of recordsWithDrafts()) {
    // An undone record is found only by its plan.
    const isForgotten = await api
      .record(id)
      .catch(() => api.forgetPlan(id))
      .then(
        () => false,
        (error: unknown) => error instanceof Refusal && error.code === "not_found",
      );
    if (isForgotten) dropDrafts(id);
  }
}
