// Generated from the Rust wire types by `make wire`. Do not edit.

export type About = "fact" | "decision" | "preference" | "hot_word";

export type Activity = "idle" | "hearing" | "transcribing" | "thinking" | "speaking";

export type AgentChoice = { agent: string, model: string | null, };

export type AgentPreset = { 
/**
 * For `models.dev.agent`.
 */
name: string, title: string, chosen: boolean, 
/**
 * Its program was found. Nothing is run to find out.
 */
installed: boolean, 
/**
 * Null if its profile has never been tried.
 */
tested_with: string | null, steers_live: boolean, gaps: Array<string>, };

export type Answer = "accept" | "reject";

export type Approval = { 
/**
 * The commit that was reviewed. If the task has moved on from it, the approval is refused.
 */
commit?: string, };

export type Artifact = { title: string, category: ArtifactCategory, project: string | null, 
/**
 * Markdown.
 */
text: string, source: Source, };

export type ArtifactCategory = "plan" | "decision" | "research" | "note";

export type AudioFormat = { codec: Codec, rate: number, };

export type AuditEntry = { scope: string, sequence: number, kind: string, 
/**
 * UTC, in whole seconds.
 */
recorded_at: string, connection_id: string, principal: Principal, body: Record<string, unknown>, previous_hash: string | null, entry_hash: string, preimage_version: string, };

export type Basis = "check" | "claim" | "unknown";

export type Binding = { 
/**
 * `api`, or a CLI's name followed by `_cli`.
 */
provider: string, 
/**
 * For `api`: the endpoint.
 */
via?: string, model?: string, 
/**
 * How hard it should think, in the provider's own words.
 */
reasoning?: string, };

export type Bindings = { dialog: Binding | null, thinking: Binding | null, cheap: Binding | null, evaluator: Binding | null, evaluator_same_family_ack: boolean, evaluator_isolation_ack: boolean, };

export type Brief = { 
/**
 * The same through every version of it and of its pack.
 */
job: string, project: string, project_name: string, kind: ProjectKind, points: Array<Point>, 
/**
 * The user's turns on it, as they said them.
 */
words: Array<string>, opinion: Opinion | null, 
/**
 * Null unless its pack was edited on screen.
 */
edits: Edits | null, };

export type Briefing = { sentence: string, walkthrough: string, decisions: string, };

export type CallHold = { minutes: number, };

export type CallSound = "speech" | "chime" | "none";

export type CallState = "pending" | "notified" | "acked" | "resolved";

export type Card = { id: string, title: string, created_at: string, } & ({ "kind": "note", text: string, entries: Array<RecordBody>, session: string, 
/**
 * The storm guard has put entries from several turns on it.
 */
gathered: boolean, 
/**
 * A due date could have been meant otherwise.
 */
doubtful_date: boolean, } | { "kind": "edit", text: string, edit: Edit, 
/**
 * How many open obligations hang under the Focus item that it concerns.
 */
affects: number, 
/**
 * For a hard forget.
 */
plan: ForgetPlan | null, } | { "kind": "read_back", brief: Brief, } | { "kind": "pack", pack: Pack, } | { "kind": "quiet", minutes: number, } | { "kind": "approval", task: string, project_name: string, action: string, reason: string, 
/**
 * It is a command, which the user may change before accepting.
 */
editable: boolean, pack_digest: string, } | { "kind": "ask" } & SuspendedAsk | { "kind": "hold", task: string, project_name: string, goal: string, hold: Hold, } | { "kind": "order", task: string, project_name: string, goal: string, order: Order, });

export type CardAnswer = { answer: Answer, 
/**
 * With `accept`: the command to allow instead of the agent's.
 */
edited?: string, };

export type CardOutcome = "accepted" | "rejected" | "withdrawn" | "superseded" | "expired";

export type Cause = "user" | "wilco" | "undo";

export type Challenge = { ceremony: string, 
/**
 * For the browser's `navigator.credentials`, with binary values in base64url.
 */
options: { publicKey: unknown }, };

export type Changes = { text: string, };

export type CheckOutcome = "passed" | "limited" | "failed";

export type CheckRun = { state: CheckRunState, began_at: string, slots: Array<SlotCheck>, 
/**
 * Why a choice that passed could not be saved.
 */
problem: string | null, };

export type CheckRunState = "running" | "passed" | "applied" | "failed";

export type ChecklistItem = "goal" | "acceptance" | "scope" | "constraints" | "thesis" | "readers" | "form" | "outline" | "material";

export type Claim = { verdict: ClaimVerdict, text: string, 
/**
 * The changed files that it points to.
 */
files: Array<string>, };

export type ClaimVerdict = "met" | "not_met" | "unsure";

export type Claimed = { credential: string, code: string, };

export type Cleaning = { 
/**
 * Remove it even if it holds unmerged work.
 */
discard: boolean, };

export type CliModels = { 
/**
 * Empty if it names none.
 */
models: Array<string>, };

export type ClientMessage = { "type": "hello", protocol: number, mode: Mode, audio?: AudioFormat, session?: string, 
/**
 * For a client with its own speech: replies are spoken, so they are kept short.
 */
aloud?: boolean, 
/**
 * The page's, such as `zh`. Written replies begin in it.
 */
language?: string, } | { "type": "ping" } | { "type": "attention", present: boolean, } | { "type": "greet" } | { "type": "text", text: string, 
/**
 * For a client with its own speech: the last thing that Wilco said was not spoken to its end.
 */
over_speech?: boolean, } | { "type": "talk_start" } | { "type": "talk_end", action: TalkAction, } | { "type": "played", utterance: number, ms: number, } | { "type": "card_answer", id: string, answer: Answer, 
/**
 * With `accept`: the command to allow instead of the agent's.
 */
edited?: string, } | { "type": "callback_ack", id: string, } | { "type": "brief", task: string, layer: Layer, } | { "type": "about", project: string | null, focus: string | null, };

export type Codec = "pcm16" | "opus";

export type Comment = { id: string, 
/**
 * The line as it was then, since a later commit may move it.
 */
quote: string, path: string, side: Side, line: number, text: string, };

export type Confinement = { sandbox: "bubblewrap" | "landlock" | "seatbelt" | "none", 
/**
 * What a canary inside it managed to do. Each completes "it can". Signing acknowledges them.
 */
gaps: Array<string>, };

export type CostLine = { 
/**
 * A slot, a model, an id or a date. Null for the calls that had none.
 */
key: string | null, 
/**
 * A project's name, or a task's goal.
 */
title: string | null, 
/**
 * Of the priced calls. Null if there were none.
 */
cost: number | null, priced_calls: number, 
/**
 * Those of them that count at the cautious rate, or at an unknown rate of exchange.
 */
cautious_calls: number, subscription_calls: number, unknown_calls: number, 
/**
 * Those of all three kinds whose tokens were counted from the length of the text.
 */
estimated_calls: number, input_tokens: number, output_tokens: number, };

export type CostWeek = { monday: string, sunday: string, total: Tally, by_model: Array<CostLine>, };

export type Costs = { 
/**
 * As in `2027-01`.
 */
month: string, 
/**
 * These two are as they last stood in that month. The budget is null if it was not recorded.
 */
currency: string, budget: number | null, 
/**
 * What a hosted model with no price counts for: US dollars for a million tokens in, and a million out.
 */
cautious_rate: [number, number], total: Tally, 
/**
 * The part of the total whose answers were thrown away.
 */
discarded: Tally, by_slot: Array<CostLine>, by_model: Array<CostLine>, by_project: Array<CostLine>, by_task: Array<CostLine>, by_day: Array<CostLine>, 
/**
 * Those that touch the month and had a call, the latest first. Each is whole, even past the month's ends.
 */
weeks: Array<CostWeek>, };

export type Criterion = { text: string, basis: Basis, 
/**
 * The verify commands that it names.
 */
checks: Array<string>, 
/**
 * The changed files that it names.
 */
files: Array<string>, 
/**
 * Lines of the checks' output that hold a name from it or from the claim.
 */
output: Array<string>, claim: Claim | null, };

export type Decision = { text: string, reason: string | null, round: number, };

export type Device = { id: string, 
/**
 * As the device gave it.
 */
name: string, paired_at: string, seen_at: string | null, };

export type DevicesView = { 
/**
 * Null without `--lan`.
 */
lan: LanView | null, devices: Array<Device>, request: PairingRequest | null, };

export type Dismissal = { dismissed: boolean, };

export type Edit = { "what": "change", id: string, patch: Record<string, unknown>, } | { "what": "dismiss", id: string, } | { "what": "forget", id: string, 
/**
 * The turn that asks for it names it, and goes too.
 */
turns: Array<[string, number]>, } | { "what": "forget_words", text: string, card: string | null, turns: Array<[string, number]>, } | { "what": "undo", batch: number | null, };

export type Edits = { 
/**
 * Of that pack.
 */
version: number, 
/**
 * It stands for as long as the headline is the same.
 */
goal: string | null, headline: string, steps: Array<string> | null, allowances: Array<string>, mode: ExecutionMode, cost_cap: number, };

export type Enrolment = { name: string, 
/**
 * For the first passkey.
 */
code?: string, 
/**
 * For a later one.
 */
vouch?: Signature, };

export type Estimate = { "basis": "subscription" } | { "basis": "history", low: number, high: number, tasks: number, } | { "basis": "unknown" };

export type Evidence = { "task": string } | { "artifact": string } | { "event": string };

export type Exchange = { said: string, heard: string, };

export type ExecutionMode = "step_confirm" | "direct_to_review";

export type Expectation = { title: string, focus: string, state: ExpectationState, unconfirmed: boolean, };

export type ExpectationState = "open" | "met" | "dropped";

export type Failure = { notifier: Notifier, message: string, attempts: number, retry_at: string, };

export type FileChange = "added" | "modified" | "deleted" | "renamed";

export type FileDiff = { path: string, old_path: string | null, change: FileChange, added: number, removed: number, binary: boolean, 
/**
 * Such as "100644 → 100755".
 */
mode_change: string | null, 
/**
 * Unified hunks, without the file header.
 */
patch: string, 
/**
 * The patch is cut short or left out. The file can be asked for by itself.
 */
truncated: boolean, };

export type Focus = { title: string, 
/**
 * Such as "work" or "home".
 */
space: string | null, projects: Array<string>, state: FocusState, unconfirmed: boolean, };

export type FocusState = "captured" | "active" | "dormant" | "closed" | "abandoned" | "archived";

export type Folder = { name: string, path: string, is_repository: boolean, };

export type ForgetPlan = { title: string, 
/**
 * It is this task's plan, so the task's pack and log lose the words too.
 */
task: string | null, 
/**
 * These hold the same words, and keep them unless they are chosen.
 */
elsewhere: Array<Mention>, 
/**
 * Backups and exports outside the data folder, which Wilco does not alter.
 */
copies: Array<string>, };

export type Forgetting = { 
/**
 * The ids of those of the plan's `elsewhere` that are to lose the words too.
 */
also: Array<string>, };

export type Forgotten = { 
/**
 * Work of yours or of a running agent that holds the words, and damaged backups. Wilco does not alter them.
 */
remaining: Array<string>, 
/**
 * Those of the plan's `elsewhere` that were not chosen.
 */
kept: Array<Mention>, copies: Array<string>, };

export type FoundCli = { 
/**
 * Its provider is this with `_cli`, and its coding agent is this.
 */
name: string, title: string, family: string | null, 
/**
 * Null if it is not installed.
 */
login: "subscription" | "key" | "unknown" | "logged_out" | null, 
/**
 * To paste into a terminal, if it has to be installed or logged in.
 */
fix: string | null, 
/**
 * Null if it has never been tried.
 */
tested_with: string | null, gaps: Array<string>, 
/**
 * How many calls the cost ledger holds for it, as a model or as the coding agent.
 */
calls: number, };

export type FoundEndpoint = { 
/**
 * For `via`.
 */
name: string, title: string, 
/**
 * It needs no key, or its key is set. The key itself is never shown.
 */
ready: boolean, 
/**
 * It is in `config.toml` already, so a project can use it.
 */
configured: boolean, suggested: { [key in Slot]?: string }, 
/**
 * What a local server offers.
 */
models: Array<string>, base_url: string, 
/**
 * The name of the variable in `.env` that holds it.
 */
key: string | null, family: string | null, server: Server | null, };

export type Hold = { "why": "next_step", text: string, } | { "why": "changed_checks", files: Array<string>, commit: string, } | { "why": "weaker_confinement", gaps: Array<string>, } | { "why": "other_agent", signed: string, now: SignedAgent, } | { "why": "lapsed" };

export type Inventory = { 
/**
 * Logged in first, and then installed. Within each, the most used first.
 */
clis: Array<FoundCli>, 
/**
 * The titles of installed CLIs that cannot be a model, since their tools cannot be proven to be off.
 */
uncaged: Array<string>, endpoints: Array<FoundEndpoint>, 
/**
 * Ollama and llama.cpp were looked for.
 */
looked_locally: boolean, plans: Array<SetupPlan>, };

export type Invitation = { links: Array<InvitationLink>, 
/**
 * Short enough to type.
 */
ticket: string, expires_at: string, };

export type InvitationLink = { url: string, 
/**
 * SVG.
 */
qr: string, };

export type ItemKind = "note" | "task" | "card" | "focus" | "expectation";

export type Knowledge = { 
/**
 * Null until it has first been read.
 */
manifest: Manifest | null, 
/**
 * Markdown, by file name.
 */
documents: { [key in string]: string }, 
/**
 * Null unless it is being read now.
 */
progress: LearningProgress | null, 
/**
 * Why the last attempt fell short.
 */
problem: string | null, };

export type KnowledgeExport = { 
/**
 * Also point to it from `AGENTS.md`.
 */
pointer: boolean, };

export type LanView = { 
/**
 * The stable name's first. One by address lasts only as long as the address.
 */
urls: Array<string>, 
/**
 * SHA-256, of Wilco's authority. Null with the user's own certificate.
 */
fingerprint: string | null, };

export type Layer = "sentence" | "walkthrough" | "decisions";

export type LearningProgress = { project: string, name: string, stage: LearningStage, files: number, 
/**
 * As many as git tracks.
 */
expected: number | null, 
/**
 * Null if it cannot be told yet.
 */
seconds_left: number | null, };

export type LearningStage = "waiting" | "listing" | "reading" | "studying";

export type LedgerRecord = { id: string, 
/**
 * Counts its events, from 1.
 */
version: number, created_at: string, updated_at: string, } & ({ "kind": "obligation" } & Obligation | { "kind": "focus" } & Focus | { "kind": "expectation" } & Expectation | { "kind": "memory" } & Memory | { "kind": "artifact" } & Artifact);

export type Limits = { active_minutes: number, turns: number, 
/**
 * For the part that an API bills.
 */
cost: number, currency: string, };

export type Link = { url: string, };

export type Listing = { folder: Folder, 
/**
 * Null at the top of where projects may be.
 */
parent: string | null, inside: Array<Folder>, truncated: boolean, };

export type LogKind = "state" | "setup" | "verify" | "said" | "allowed" | "asked" | "refused" | "steered";

export type LogLine = { at: string, kind: LogKind, text: string, };

export type Look = { 
/**
 * Also for Ollama and llama.cpp on this machine.
 */
local: boolean, };

export type ManagedProject = { name: string, };

export type Manifest = { generation: number, made_at: string, files: number, 
/**
 * The budget ran out first.
 */
partial: boolean, 
/**
 * For recognition to favour.
 */
terms: Array<string>, 
/**
 * The largest folders at its top.
 */
folders: Array<string>, 
/**
 * For a model's context.
 */
summary: Array<string>, };

export type Memory = { text: string, about: About, 
/**
 * Null for the user's profile.
 */
project: string | null, 
/**
 * Wilco decides it for a new one.
 */
status: MemoryStatus, source: Source, 
/**
 * Why it is only a candidate.
 */
held_because: string | null, 
/**
 * An older memory on the same subject, which this may outdate.
 */
resembles: string | null, };

export type MemoryStatus = "candidate" | "trusted" | "invalid" | "forgotten";

export type Mention = { id: string, place: MentionPlace, title: string, };

export type MentionPlace = "record" | "task" | "card" | "file";

export type MergePlan = { target: string, tree: string, message: string, 
/**
 * It has to be combined with the target first.
 */
target_moved: boolean, 
/**
 * Why it would be refused.
 */
obstacle: string | null, 
/**
 * The user's hooks that will run, in the sandbox.
 */
hooks: Array<string>, 
/**
 * Git will sign the commit.
 */
signs: boolean, warnings: Array<string>, push_command: string, };

export type MergeRequest = { 
/**
 * The one that the user was shown.
 */
tree: string, message?: string, };

export type Mode = "hands_free" | "push_to_talk" | "text";

export type ModelChoice = { models: Bindings, dev: AgentChoice | null, 
/**
 * To add or change, by name. The others stay.
 */
endpoints: { [key in string]: NewEndpoint }, };

export type ModelsView = { slots: Array<SlotStatus>, choice: ModelChoice, 
/**
 * The latest since Wilco started.
 */
run: CheckRun | null, };

export type NewComment = { path: string, side: Side, line: number, text: string, };

export type NewEndpoint = { base_url: string, 
/**
 * The name of the variable in `.env` that holds it.
 */
key: string | null, family: string | null, server: Server | null, };

export type NewKey = { name: string, 
/**
 * Empty removes it.
 */
value: string, };

export type NewNote = { text: string, };

export type NewProject = { path: string, verify: Array<VerifyCommand>, terms: Terms, };

export type NewRecords = { 
/**
 * Each has `kind`, and any of that kind's fields.
 */
entries: Record<string, unknown>[], };

export type NewTask = { 
/**
 * An id or a name.
 */
project: string, goal: string, acceptance: Array<string>, 
/**
 * One prompt each. Without them, the goal is the only step.
 */
steps?: Array<string>, words?: Array<string>, 
/**
 * Besides the project's.
 */
allowances?: Array<string>, mode?: ExecutionMode, verify_network?: boolean, cost_cap?: number, };

export type Notifier = "desktop" | "ntfy";

export type Obligation = { title: string, owner: Party, 
/**
 * Who, if it is someone else.
 */
waiting_on: string | null, status: ObligationStatus, resolution: Resolution | null, evidence: Evidence | null, due: string | null, focus: string | null, 
/**
 * Its delivery resolves this.
 */
task: string | null, 
/**
 * Its card was never answered.
 */
unconfirmed: boolean, };

export type ObligationStatus = "open" | "in_progress" | "waiting" | "deferred" | "blocked" | "resolved" | "superseded";

export type Opinion = { "state": "ready", model: string, } | { "state": "doubtful", model: string, doubts: Array<string>, } | { "state": "unarmed", why: SlotReason, } | { "state": "failed", reason: string, };

export type Order = { "what": "changes", text: string, } | { "what": "steer", text: string, } | { "what": "approve", commit: string | null, } | { "what": "void" } | { "what": "retry" };

export type Origin = "user" | "repository" | "agent" | "model" | "import";

export type Outbox = { 
/**
 * Most urgent first.
 */
calls: Array<OutboxEntry>, quiet: Quiet | null, window: string, 
/**
 * Those that are set up.
 */
notifiers: Array<Notifier>, };

export type OutboxEntry = { id: string, 
/**
 * None for a program's ask, whose card's title and scope stand in the next two.
 */
task: string | null, goal: string, project_name: string, reason: string, state: CallState, created_at: string, heard: boolean, delivered: Array<Notifier>, failures: Array<Failure>, };

export type Owner = "agent" | "user";

export type Pack = { 
/**
 * Shared by all of its versions.
 */
job: string, 
/**
 * From 1.
 */
version: number, project: string, project_name: string, kind: ProjectKind, goal: string, steps: Array<Step>, acceptance: Array<string>, 
/**
 * The rest of the checklist, as the user confirmed it.
 */
points: Array<Point>, 
/**
 * The card on which the user confirmed its points, if that was not this one.
 */
read_back: string | null, 
/**
 * The model that wrote the goal, the steps and the preview.
 */
drafted_by: string | null, 
/**
 * A model's sketch of the result, as HTML. Show it only in a sandboxed frame.
 */
preview: string | null, 
/**
 * Null if it did not come from an interview.
 */
opinion: Opinion | null, 
/**
 * The user has changed it since it was drafted and judged.
 */
edited: boolean, 
/**
 * The user has changed its steps, so no model drafts them again.
 */
own_steps: boolean, estimate: Estimate, 
/**
 * Null if none was set, and then the first that is set runs it.
 */
agent: SignedAgent | null, 
/**
 * The project's own choice for the coding agent.
 */
agent_model: string | null, 
/**
 * What the user said about it, as they said it.
 */
words: Array<string>, verify: Array<VerifyCommand>, verify_network: boolean, setup: Array<VerifyCommand>, copy: Array<string>, 
/**
 * Commands that the agent may run with any further arguments, in this task only.
 */
allowances: Array<string>, mode: ExecutionMode, limits: Limits, 
/**
 * The branch that the work is cut from and is meant for.
 */
target: string, protected: Array<string>, confinement: Confinement, warnings: Array<string>, dnd_window: string, 
/**
 * It cannot be signed after this.
 */
expires_at: string | null, };

export type PackEdit = { goal?: string, acceptance?: Array<string>, 
/**
 * The agent's. With none, the goal is the only one.
 */
steps?: Array<string>, points?: Array<Point>, allowances?: Array<string>, mode?: ExecutionMode, cost_cap?: number, };

export type PackVersion = { card: Card, 
/**
 * Null while it is open.
 */
outcome: CardOutcome | null, 
/**
 * What a signature is bound to.
 */
digest: string, };

export type PairingAnswer = { accept: boolean, };

export type PairingClaim = { ticket: string, name: string, };

export type PairingInfo = { 
/**
 * Null if there is no certificate to install.
 */
fingerprint: string | null, };

export type PairingPoll = { credential: string, };

export type PairingProgress = { state: PairingState, };

export type PairingRequest = { id: string, name: string, address: string, 
/**
 * The device shows the same.
 */
code: string, expires_at: string, };

export type PairingState = "waiting" | "paired" | "refused";

export type Party = "you" | "wilco" | "other";

export type Passkey = { id: string, name: string, created_at: string, used_at: string | null, };

export type PlanKind = "mixed" | "one_cli" | "one_key" | "local";

export type Point = { item: ChecklistItem, text: string, };

export type Principal = { kind: string, id: string, via: Array<Principal>, };

export type Problem = { code: string, 
/**
 * The cause and the next step.
 */
message: string, };

export type Project = { id: string, name: string, path: string, 
/**
 * As the user accepted them. Later edits to `project.toml` do not change these.
 */
verify: Array<VerifyCommand>, terms: Terms, models: ProjectModels, 
/**
 * Its folder is gone, or holds no repository.
 */
missing: boolean, };

export type ProjectKind = "coding" | "writing";

export type ProjectModels = { dialog: Binding | null, thinking: Binding | null, 
/**
 * The model that the coding agent is asked for.
 */
dev_model: string | null, 
/**
 * For each task. It outranks the one in the project's terms.
 */
cost_cap: number | null, };

export type ProjectMove = { path: string, 
/**
 * Even if that repository has none of the project's history.
 */
anyway: boolean, };

export type ProjectPath = { path: string, };

export type ProjectPreview = { name: string, path: string, branch: string, verify: Array<VerifyCommand>, terms: Terms, 
/**
 * Ignored files, such as `.env`, that the user may want in `terms.copy`.
 */
could_copy: Array<string>, warnings: Array<string>, refused_keys: Array<string>, 
/**
 * The name of the project that it is or was, which it would stay.
 */
known_as: string | null, };

export type Proof = { task: string, round: number, pack_digest: string, 
/**
 * The commit of the target that the work sits on.
 */
base: string, commit: string, tree: string, 
/**
 * Of the checks' commands, exit codes and output.
 */
verify_digest: string, 
/**
 * How many lines the task's log had.
 */
log_cursor: number, settled_at: string, };

export type Quiet = { until: string, why: QuietReason, };

export type QuietReason = "held" | "window";

export type ReadDate = { date: string, };

export type RecordBody = { "kind": "obligation" } & Obligation | { "kind": "focus" } & Focus | { "kind": "expectation" } & Expectation | { "kind": "memory" } & Memory | { "kind": "artifact" } & Artifact;

export type RecordEvent = { sequence: number, batch: number, cause: Cause, at: string, record: string, 
/**
 * Null if its adding was undone, or it was forgotten.
 */
body: RecordBody | null, };

export type RecordQuery = { shelf: Shelf, 
/**
 * An id or a name. Empty for what belongs to no project.
 */
project?: string, containing?: string, 
/**
 * Without it, all of them.
 */
limit?: number, 
/**
 * How many of the newest to pass over.
 */
offset?: number, };

export type Rescue = { "to": "last_good" } | { "to": "defaults" };

export type Resolution = "done" | "abandoned" | "not_applicable";

export type Review = { task: Task, proof: Proof | null, criteria: Array<Criterion>, files: Array<FileDiff>, 
/**
 * Why the repository could not be read, so that there are no files.
 */
problem: string | null, verify: Array<VerifyResult>, 
/**
 * The same checks before the agent began. They block nothing.
 */
base_verify: Array<VerifyResult>, test_warnings: Array<TestWarning>, 
/**
 * The agent's own account, which nothing has checked.
 */
agent_said: string, 
/**
 * The agent's, latest first.
 */
decisions: Array<Decision>, comments: Array<Comment>, 
/**
 * For writing only.
 */
sections: Array<Section>, merge_command: string, };

export type Section = { 
/**
 * From its content, so that a ruling lasts exactly as long as the words do.
 */
id: string, path: string, 
/**
 * Empty for what comes before the first heading, and for a file that has none.
 */
heading: string, change: FileChange, text: string, before: string | null, ruling: SectionRuling | null, };

export type SectionRuling = { accepted: boolean, 
/**
 * What should change.
 */
note: string, };

export type SelfCheck = { outcome: CheckOutcome, 
/**
 * Why it did not pass, or what it cannot do although it passed.
 */
problem: string | null, 
/**
 * The model that the server named.
 */
served: string | null, ms: number, at: string, 
/**
 * The CLI's login was a subscription's.
 */
subscription: boolean, 
/**
 * The CLI's path and the digest of its content.
 */
program: string | null, };

export type Server = "openrouter" | "deepseek" | "gemini" | "ollama" | "llama_cpp" | "other";

export type ServerMessage = { "type": "ready", session: string, audio: AudioFormat | null, 
/**
 * How many hard forgets there have been. A client that has missed one drops the words that it holds.
 */
forgets: number, } | { "type": "forgotten", forgets: number, records: Array<string>, } | { "type": "earlier", exchanges: Array<Exchange>, } | { "type": "transcript", turn: number, text: string, final: boolean, } | { "type": "draft", text: string, } | { "type": "reply", utterance: number, text: string, } | { "type": "utterance_end", utterance: number, } | { "type": "pause", utterance: number, } | { "type": "resume", utterance: number, } | { "type": "flush", utterance: number, heard: string, } | { "type": "activity", activity: Activity, } | { "type": "floor", held: boolean, } | { "type": "timing" } & Timing | { "type": "card" } & Card | { "type": "card_closed", id: string, outcome: CardOutcome, title: string, } | { "type": "callback", id: string, reason: string, 
/**
 * Null when another program asks.
 */
task: string | null, text: string, sound: CallSound, } | { "type": "countdown", id: string, ms: number | null, } | { "type": "in_hand", project: string | null, } | { "type": "learning", projects: Array<LearningProgress>, } | { "type": "choices", choices: Array<string>, } | { "type": "shown", text: string, } | { "type": "working", work: SlowWork | null, } | { "type": "pong" } | { "type": "changed" } | { "type": "suspended" } | { "type": "error" } & Problem;

export type SettingsForm = { 
/**
 * What is in force, by its key in the file.
 */
values: Record<string, string | number | boolean | null>, 
/**
 * Whether each is set in `.env`. Their values are never shown.
 */
keys: { [key in string]: boolean }, file: string, problem: string | null, warnings: Array<string>, 
/**
 * A valid `config.toml` was kept, to go back to.
 */
has_last_good: boolean, };

export type SetupPlan = { kind: PlanKind, 
/**
 * The titles of what it uses.
 */
uses: Array<string>, choice: ModelChoice, };

export type Shelf = "obligations" | "settled" | "focuses" | "expectations" | "candidates" | "trusted" | "hot_words" | "invalid" | "forgotten" | "artifacts";

export type Side = "old" | "new";

export type Signature = { ceremony: string, 
/**
 * Null if the browser's prompt failed.
 */
credential: unknown, };

export type SignedAgent = { title: string, 
/**
 * The same for as long as it is the same agent.
 */
identity: string, };

export type Slot = "dialog" | "thinking" | "cheap" | "evaluator" | "dev";

export type SlotCheck = { slot: Slot, title: string, 
/**
 * Null until it has ended.
 */
check: SelfCheck | null, };

export type SlotReason = "not_set" | "same_family_blocked" | "isolation_ack_required" | "cli_self_test_required" | "cli_self_test_failed" | "self_test_failed";

export type SlotState = "active" | "unset" | "fallback_dialog" | "unarmed";

export type SlotStatus = { slot: Slot, state: SlotState, reason: SlotReason | null, 
/**
 * What is set, whether or not it is in use.
 */
title: string | null, family: string | null, 
/**
 * It is a CLI, so a call takes many seconds.
 */
slow: boolean, subscription: boolean, check: SelfCheck | null, };

export type SlowWork = "answering" | "evaluating" | "drafting" | "summarising";

export type Source = { origin: Origin, 
/**
 * The turn in which it was said.
 */
session: string | null, exchange: number | null, quote: string | null, 
/**
 * In the project.
 */
file: string | null, task: string | null, };

export type Spent = { 
/**
 * The agent's working time, without its waits for the user.
 */
active_seconds: number, 
/**
 * Prompts, and actions that the gate ruled on.
 */
turns: number, input_tokens: number, output_tokens: number, 
/**
 * Null when it is not known, as under a subscription.
 */
cost: number | null, };

export type Status = { version: string, voice: VoiceStatus, dialog_model: string | null, 
/**
 * The dialog model is a CLI, so its answers take many seconds.
 */
slow: boolean, agent: string | null, 
/**
 * The name of the paired device that asked. Null on this machine.
 */
device: string | null, settings_error: string | null, };

export type Steered = { how: Steering, task: Task, };

export type Steering = "live" | "cancel_and_resume" | "next_run";

export type Step = { owner: Owner, text: string, };

export type SuspendedAsk = { scope: string, capability: string, 
/**
 * The asker's own words, which nothing has checked.
 */
description: string | null, arguments_digest: string | null, program: string | null, principal: string, rule_id: string, rule_reason: string, deadline: string, };

export type TalkAction = "send" | "edit" | "cancel";

export type Tally = { 
/**
 * Of the priced calls. Null if there were none.
 */
cost: number | null, priced_calls: number, 
/**
 * Those of them that count at the cautious rate, or at an unknown rate of exchange.
 */
cautious_calls: number, subscription_calls: number, unknown_calls: number, 
/**
 * Those of all three kinds whose tokens were counted from the length of the text.
 */
estimated_calls: number, input_tokens: number, output_tokens: number, };

export type Task = { id: string, 
/**
 * The card on which its pack was signed.
 */
card: string, state: TaskState, 
/**
 * Why it is waiting, blocked or failed.
 */
reason: string | null, branch: string, worktree: string, round: number, pack: Pack, 
/**
 * Of the pack as it is stored, so that a field which a later version adds does not change it.
 */
pack_digest: string, 
/**
 * The commit that was verified.
 */
commit: string | null, 
/**
 * What the agent is waiting to be told. Steering answers it.
 */
question: string | null, spent: Spent, 
/**
 * Its branch is kept for a pull request.
 */
kept: boolean, 
/**
 * Its worktree and branch have been removed.
 */
cleaned: boolean, created_at: string, updated_at: string, };

export type TaskState = "queued" | "running" | "paused_step_boundary" | "blocked" | "failed" | "ready_for_review" | "review_approved_waiting_merge" | "merging" | "merge_failed" | "task_done" | "cancel_requested" | "cancel_settled";

export type Terms = { kind: ProjectKind, 
/**
 * Run once in each new worktree, with the network.
 */
setup: Array<VerifyCommand>, 
/**
 * Commands that the agent may run with any further arguments, such as `cargo test`.
 */
allowances: Array<string>, 
/**
 * Ignored files that are copied into each worktree.
 */
copy: Array<string>, verify_network: boolean, 
/**
 * Branches besides `main` and `master`.
 */
protected: Array<string>, mode: ExecutionMode, 
/**
 * Where these are null, the user's settings apply.
 */
active_minutes: number | null, max_turns: number | null, cost_cap: number | null, 
/**
 * Quiet hours besides the user's own.
 */
dnd_window: string, };

export type TestCounts = { passed: number, failed: number, skipped: number, };

export type TestOutcome = { notifier: Notifier, error: string | null, };

export type TestWarning = { kind: TestWarningKind, path: string | null, count: number, 
/**
 * Lines of the diff.
 */
examples: Array<string>, };

export type TestWarningKind = "file_deleted" | "tests_removed" | "tests_skipped" | "assertions_removed" | "assertions_changed" | "fewer_tests_ran" | "too_long_to_read";

export type Timing = { turn: number, transcript_ms: number, first_token_ms: number, commit_ms: number, first_audio_ms: number, };

export type Today = { 
/**
 * Waiting for your sign-off, answer or review.
 */
orange: Array<TodayItem>, 
/**
 * Yours to do.
 */
blue: Array<TodayItem>, 
/**
 * Wilco or an agent is on it.
 */
green: Array<TodayItem>, 
/**
 * Waiting on someone else.
 */
gray: Array<TodayItem>, };

export type TodayItem = { id: string, kind: ItemKind, title: string, detail: string | null, created_at: string, due: string | null, 
/**
 * The id of its Focus item.
 */
focus: string | null, unconfirmed: boolean, 
/**
 * The user has put it out of sight until it changes.
 */
dismissed: boolean, };

export type TurnContext = { 
/**
 * The same exactly when the text is.
 */
version: string, project: string | null, 
/**
 * Empty if nothing is known.
 */
text: string, 
/**
 * An estimate.
 */
tokens: number, };

export type Undo = { 
/**
 * If another batch is the latest by now, nothing is undone.
 */
batch?: number, };

export type VerifyCommand = { name: string, argv: Array<string>, };

export type VerifyResult = { name: string, argv: Array<string>, passed: boolean, 
/**
 * Null if it ran out of time.
 */
exit_code: number | null, output: string, 
/**
 * Null if the output gave no count.
 */
tests: TestCounts | null, };

export type VoiceStatus = { "state": "loading" } | { "state": "downloading", file: string, done: number, total: number, } | { "state": "ready" } | { "state": "failed", message: string, };
