import { create } from "zustand";
import type { Entry, Patch, Shelved } from "../records/kinds";
import { t } from "../strings";
import { onPhone } from "../surface";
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

/** Whether the daemon masked a secret in something that it stored, and the user has not dismissed the notice. */
export const useSecretRemoved = create<boolean>(() => false);

/** After a change of network, a read on a dead connection would otherwise wait for minutes. */
const PHONE_READ_LIMIT_MS = 20_000;

async function send<T>(url: string, body?: object, headers: Record<string, string> = {}): Promise<T> {
  const init: RequestInit = body
    ? { method: "POST", headers: { ...headers, "Content-Type": "application/json" }, body: JSON.stringify(body) }
    : { headers, signal: onPhone ? AbortSignal.timeout(PHONE_READ_LIMIT_MS) : null };
  const response = await fetch(url, init).catch(() => {
    throw new Error(onPhone ? t.phone.unreachable : t.errors.unreachable);
  });
  if (response.headers.has("wilco-secret-removed")) useSecretRemoved.setState(true);
  const value: unknown = await response.json().catch(() => null);
  if (response.ok && value !== null) return value as T;
  const problem = value as Partial<wire.Problem> | null;
  throw new Refusal(problem?.message ?? t.errors.unexpected(response.status), problem?.code);
}

async function request<T>(path: string, body?: object): Promise<T> {
  const { token } = useAccess.getState();
  try {
    return await send<T>(`/v1/${path}`, body, { Authorization: `Bearer ${encodeURIComponent(token ?? "")}` });
  } catch (error) {
    // A device is told to wait only when its credential has been wrong several times.
    const code = error instanceof Refusal && error.code;
    const unknown = code === "unauthorized" || (onPhone && code === "rate_limited");
    if (unknown && token === useAccess.getState().token) useAccess.setState({ refused: true });
    throw error;
  }
}

/** What a device may ask before it is paired. */
export const pairingApi = {
  info: () => send<wire.PairingInfo>("/pair"),
  claim: (claim: wire.PairingClaim) => send<wire.Claimed>("/pair", claim),
  progress: (poll: wire.PairingPoll) => send<wire.PairingProgress>("/pair/state", poll),
};

const task = (id: string, action: string): string => `tasks/${encodeURIComponent(id)}/${action}`;
const record = (id: string): string => `records/${encodeURIComponent(id)}`;
const card = (id: string, action: string): string => `cards/${encodeURIComponent(id)}/${action}`;
const project = (id: string, action: string): string => `projects/${encodeURIComponent(id)}/${action}`;

function search(parameters: Record<string, string | number | undefined>): string {
  const given = Object.entries(parameters).filter(([, value]) => value !== undefined);
  return new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
}

export const api = {
  status: () => request<wire.Status>("status"),
  today: () => request<wire.Today>("today"),
  addNote: (note: wire.NewNote) => request<wire.TodayItem>("notes", note),
  date: (q: string) => request<wire.ReadDate>(`date?${search({ q })}`),
  dismiss: (id: string, dismissal: wire.Dismissal) =>
    request<object>(`today/${encodeURIComponent(id)}/dismiss`, dismissal),
  records: <S extends wire.Shelf>(query: wire.RecordQuery & { shelf: S }) =>
    request<Shelved[S][]>(`records?${search(query)}`),
  record: (id: string) => request<wire.LedgerRecord>(record(id)),
  addRecord: (entry: Entry) => request<wire.LedgerRecord[]>("records", { entries: [entry] } satisfies wire.NewRecords),
  changeRecord: (id: string, patch: Patch) => request<wire.LedgerRecord>(record(id), patch),
  history: (id: string) => request<wire.RecordEvent[]>(`${record(id)}/history`),
  forgetPlan: (id: string) => request<wire.ForgetPlan>(`${record(id)}/forget`),
  forget: (id: string, forgetting: wire.Forgetting) => request<wire.Forgotten>(`${record(id)}/forget`, forgetting),
  undoable: () => request<wire.RecordEvent[]>("undo"),
  undo: (undo: wire.Undo) => request<wire.RecordEvent[]>("undo", undo),
  recall: (q: string, project?: string) => request<wire.LedgerRecord[]>(`recall?${search({ q, project })}`),
  exportAll: () => request<Partial<Record<string, string>>>("export"),
  knowledge: (id: string) => request<wire.Knowledge>(project(id, "knowledge")),
  learn: (id: string) => request<object>(project(id, "learn"), {}),
  exportKnowledge: (id: string, options: wire.KnowledgeExport) =>
    request<string[]>(project(id, "knowledge/export"), options),
  cards: () => request<wire.Card[]>("cards"),
  answerCard: (id: string, answer: wire.CardAnswer) => request<object>(card(id, "answer"), answer),
  editPack: (id: string, edit: wire.PackEdit) => request<wire.Card>(card(id, "edit"), edit),
  packVersions: (id: string) => request<wire.PackVersion[]>(card(id, "versions")),
  packPreview: (id: string) => request<wire.Link>(card(id, "preview")),
  models: (project?: string) => request<wire.ModelsView>(`models?${search({ project })}`),
  inventory: (look: wire.Look) => request<wire.Inventory>("models/inventory", look),
  cliModels: (name: string) => request<wire.CliModels>(`models/clis/${name}`, {}),
  setKey: (key: wire.NewKey) => request<object>("models/keys", key),
  chooseModels: (choice: wire.ModelChoice) => request<wire.ModelsView>("models", choice),
  checkModels: () => request<wire.ModelsView>("models/check", {}),
  setProjectModels: (id: string, models: wire.ProjectModels) => request<wire.Project>(project(id, "models"), models),
  costs: (month?: string) => request<wire.Costs>(`costs?${search({ month })}`),
  projects: () => request<wire.Project[]>("projects"),
  inspectProject: (folder: wire.ProjectPath) => request<wire.ProjectPreview>("projects/inspect", folder),
  addProject: (project: wire.NewProject) => request<wire.Project>("projects", project),
  moveProject: (id: string, move: wire.ProjectMove) => request<wire.Project>(project(id, "move"), move),
  removeProject: (id: string) => request<wire.Project>(project(id, "remove"), {}),
  browse: (folder: wire.ProjectPath) => request<wire.Listing>("projects/browse", folder),
  createProject: (project: wire.ManagedProject) => request<wire.Project>("projects/managed", project),
  agents: () => request<wire.AgentPreset[]>("agents"),
  tasks: () => request<wire.Task[]>("tasks"),
  task: (id: string) => request<wire.Task>(`tasks/${encodeURIComponent(id)}`),
  log: (id: string, limit?: number) => request<wire.LogLine[]>(task(id, `log?${search({ limit })}`)),
  steer: (id: string, instruction: wire.Changes) => request<wire.Steered>(task(id, "steer"), instruction),
  clean: (id: string, cleaning: wire.Cleaning) => request<wire.Task>(task(id, "clean"), cleaning),
  review: (id: string) => request<wire.Review>(task(id, "review")),
  changedFile: (id: string, path: string) => request<wire.FileDiff>(task(id, `file?${search({ path })}`)),
  approve: (id: string, approval: wire.Approval) => request<wire.Task>(task(id, "approve"), approval),
  requestChanges: (id: string, changes: wire.Changes) => request<wire.Task>(task(id, "changes"), changes),
  voidTask: (id: string) => request<wire.Task>(task(id, "void"), {}),
  retry: (id: string) => request<wire.Task>(task(id, "retry"), {}),
  confirmMerge: (id: string) => request<wire.Task>(task(id, "merged"), {}),
  briefing: (id: string) => request<wire.Briefing>(task(id, "briefing")),
  addComment: (id: string, comment: wire.NewComment) => request<wire.Task>(task(id, "comments"), comment),
  removeComment: (id: string, comment: string) =>
    request<wire.Task>(task(id, `comments/${encodeURIComponent(comment)}/remove`), {}),
  ruleOnSection: (id: string, section: string, ruling: wire.SectionRuling) =>
    request<wire.Task>(task(id, `sections/${encodeURIComponent(section)}`), ruling),
  mergePlan: (id: string) => request<wire.MergePlan>(task(id, "merge")),
  combine: (id: string) => request<wire.Task>(task(id, "combine"), {}),
  keep: (id: string) => request<wire.Task>(task(id, "keep"), {}),
  mergeChallenge: (id: string, merge: wire.MergeRequest) => request<wire.Challenge>(task(id, "merge/challenge"), merge),
  merge: (id: string, signature: wire.Signature) => request<wire.Task>(task(id, "merge"), signature),
  passkeys: () => request<wire.Passkey[]>("passkeys"),
  passkeyChallenge: () => request<wire.Challenge>("passkeys/challenge", {}),
  beginEnrolment: (enrolment: wire.Enrolment) => request<wire.Challenge>("passkeys/enrol", enrolment),
  addPasskey: (created: wire.Signature) => request<wire.Passkey>("passkeys", created),
  removePasskey: (id: string, vouch: wire.Signature) =>
    request<object>(`passkeys/${encodeURIComponent(id)}/remove`, vouch),
  scopes: () => request<string[]>("scopes"),
  audit: (scope: string, page: { before: number; kind?: string }) =>
    request<wire.AuditEntry[]>(`audit/${encodeURIComponent(scope)}?${search(page)}`),
  devices: () => request<wire.DevicesView>("devices"),
  invite: () => request<wire.Invitation>("pairing", {}),
  answerPairing: (id: string, answer: wire.PairingAnswer) =>
    request<object>(`pairing/${encodeURIComponent(id)}/answer`, answer),
  revoke: (id: string) => request<object>(`devices/${encodeURIComponent(id)}/revoke`, {}),
  settings: () => request<wire.SettingsForm>("settings"),
  changeSettings: (values: wire.SettingsForm["values"]) => request<wire.SettingsForm>("settings", values),
  rescueSettings: (rescue: wire.Rescue) => request<wire.SettingsForm>("settings/rescue", rescue),
  outbox: () => request<wire.Outbox>("callbacks"),
  acknowledge: (id: string) => request<object>(`callbacks/${encodeURIComponent(id)}/ack`, {}),
  holdCalls: (hold: wire.CallHold) => request<wire.Outbox>("callbacks/hold", hold),
  resumeCalls: () => request<wire.Outbox>("callbacks/resume", {}),
  testNotifiers: () => request<wire.TestOutcome[]>("callbacks/test", {}),
};
