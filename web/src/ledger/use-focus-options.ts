import { useQuery } from "@tanstack/react-query";
import { queries } from "../api/queries";
import { GOES_ON } from "./states";

/** The options of a choice of Focus item: those that go on, and the `chosen` one. None has the empty value. */
export function useFocusOptions(none: string, chosen?: string | null): Record<string, string> {
  const focuses = useQuery(queries.shelf("focuses")).data ?? [];
  const offered = focuses.filter(({ id, state }) => GOES_ON.includes(state) || id === chosen);
  return { "": none, ...Object.fromEntries(offered.map(({ id, title }) => [id, title])) };
}
