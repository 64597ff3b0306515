import { useQuery } from "@tanstack/react-query";
import { queries } from "../api/queries";
import { recall, remember } from "../storage";
import type { Project } from "../wire";

export function pick({ id }: Project): void {
  remember("localStorage", "setup.project", id);
}

/** The project that the first task is for. */
export function usePicked(): Project | undefined {
  const projects = useQuery(queries.projects).data ?? [];
  return projects.find(({ id, missing }) => !missing && id === recall("localStorage", "setup.project"));
}
