import { t } from "../strings";
import type * as wire from "../wire";
import { useAccess } from "./access";

/** The daemon's no, with the code that says which kind. */
export class Refusal extends Error {
  readonly code: string | undefined;

  constructor(message: string, code: string | undefined) {
    super(message);
    this.code = code;
  }
}

async function request<T>(path: string, body?: object): Promise<T> {
  const { token } = useAccess.getState();
  const headers = { Authorization: `Bearer ${encodeURIComponent(token ?? "")}` };
  const init: RequestInit = body
    ? { method: "POST", headers: { ...headers, "Content-Type": "application/json" }, body: JSON.stringify(body) }
    : { headers };
  const response = await fetch(`/v1/${path}`, init).catch(() => {
    throw new Error(t.errors.unreachable);
  });
  if (response.status === 401 && token === useAccess.getState().token) useAccess.setState({ refused: true });
  const value: unknown = await response.json().catch(() => null);
  if (response.ok && value !== null) return value as T;
  const problem = value as Partial<wire.Problem> | null;
  throw new Refusal(problem?.message ?? t.errors.unexpected(response.status), problem?.code);
}

const task = (id: string, action: string): string => `tasks/${encodeURIComponent(id)}/${action}`;

export const api = {
  status: () => request<wire.Status>("status"),
  today: () => request<wire.Today>("today"),
  addNote: (note: wire.NewNote) => request<wire.TodayItem>("notes", note),
  resolveNote: (id: string) => request<object>(`notes/${encodeURIComponent(id)}/resolve`, {}),
  cards: () => request<wire.Card[]>("cards"),
  answerCard: (id: string, answer: wire.CardAnswer) =>
    request<object>(`cards/${encodeURIComponent(id)}/answer`, answer),
  projects: () => request<wire.Project[]>("projects"),
  inspectProject: (folder: wire.ProjectPath) => request<wire.ProjectPreview>("projects/inspect", folder),
  addProject: (project: wire.NewProject) => request<wire.Project>("projects", project),
  browse: (folder: wire.ProjectPath) => request<wire.Listing>("projects/browse", folder),
  createProject: (project: wire.ManagedProject) => request<wire.Project>("projects/managed", project),
  agents: () => request<wire.AgentPreset[]>("agents"),
  tasks: () => request<wire.Task[]>("tasks"),
  task: (id: string) => request<wire.Task>(`tasks/${encodeURIComponent(id)}`),
  log: (id: string) => request<wire.LogLine[]>(task(id, "log")),
  steer: (id: string, instruction: wire.Changes) => request<wire.Steered>(task(id, "steer"), instruction),
  clean: (id: string, cleaning: wire.Cleaning) => request<wire.Task>(task(id, "clean"), cleaning),
  review: (id: string) => request<wire.Review>(task(id, "review")),
  approve: (id: string, approval: wire.Approval) => request<wire.Task>(task(id, "approve"), approval),
  requestChanges: (id: string, changes: wire.Changes) => request<wire.Task>(task(id, "changes"), changes),
  voidTask: (id: string) => request<wire.Task>(task(id, "void"), {}),
  retry: (id: string) => request<wire.Task>(task(id, "retry"), {}),
  confirmMerge: (id: string) => request<wire.Task>(task(id, "merged"), {}),
};
