import { t } from "../strings";
import type * as wire from "../wire";
import { useAccess } from "./access";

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
  throw new Error((value as Partial<wire.Problem> | null)?.message ?? t.errors.unexpected(response.status));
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
  tasks: () => request<wire.Task[]>("tasks"),
  review: (id: string) => request<wire.Review>(task(id, "review")),
  approve: (id: string, approval: wire.Approval) => request<wire.Task>(task(id, "approve"), approval),
  requestChanges: (id: string, changes: wire.Changes) => request<wire.Task>(task(id, "changes"), changes),
  voidTask: (id: string) => request<wire.Task>(task(id, "void"), {}),
  retry: (id: string) => request<wire.Task>(task(id, "retry"), {}),
  confirmMerge: (id: string) => request<wire.Task>(task(id, "merged"), {}),
};
