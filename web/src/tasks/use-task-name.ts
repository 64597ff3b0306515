import { useQuery } from "@tanstack/react-query";
import { queries } from "../api/queries";
import { t } from "../strings";

/** A task's short name, in quotes. Its id stands in until the tasks are there. */
export function useTaskName(id: string | null): string {
  const name = useQuery({ ...queries.tasks, enabled: id !== null }).data?.find((task) => task.id === id)?.name;
  return name === undefined ? (id ?? "") : t.tasks.named(name);
}
