// Generated from the Rust wire types by `make wire`. Do not edit.

export type Activity = "idle" | "hearing" | "thinking" | "speaking";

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

export type AudioFormat = { codec: Codec, rate: number, };

export type Basis = "check" | "claim" | "unknown";

export type Briefing = { sentence: string, walkthrough: string, decisions: string, };

export type CallHold = { minutes: number, };

export type CallSound = "speech" | "chime" | "none";

export type CallState = "pending" | "notified" | "acked" | "resolved";

export type Card = { id: string, title: string, created_at: string, } & ({ "kind": "note", text: string, } | { "kind": "pack", pack: Pack, } | { "kind": "approval", task: string, project_name: string, action: string, reason: string, 
/**
 * It is a command, which the user may change before accepting.
 */
editable: boolean, pack_digest: string, } | { "kind": "hold", task: string, project_name: string, goal: string, hold: Hold, } | { "kind": "order", task: string, project_name: string, goal: string, order: Order, });

export type CardAnswer = { answer: Answer, 
/**
 * With `accept`: the command to allow instead of the agent's.
 */
edited?: string, };

export type CardOutcome = "accepted" | "rejected" | "withdrawn" | "expired";

export type Challenge = { ceremony: string, 
/**
 * For the browser's `navigator.credentials`, with binary values in base64url.
 */
options: { publicKey: unknown }, };

export type Changes = { text: string, };

export type Claim = { verdict: ClaimVerdict, text: string, 
/**
 * The changed files that it points to.
 */
files: Array<string>, };

export type ClaimVerdict = "met" | "not_met" | "unsure";

export type Cleaning = { 
/**
 * Remove it even if it holds unmerged work.
 */
discard: boolean, };

export type ClientMessage = { "type": "hello", protocol: number, mode: Mode, audio?: AudioFormat, session?: string, } | { "type": "text", text: string, 
/**
 * For a client with its own speech: the last thing that Wilco said was not spoken to its end.
 */
over_speech?: boolean, } | { "type": "talk_start" } | { "type": "talk_end", action: TalkAction, } | { "type": "played", utterance: number, ms: number, } | { "type": "card_answer", id: string, answer: Answer, 
/**
 * With `accept`: the command to allow instead of the agent's.
 */
edited?: string, } | { "type": "callback_ack", id: string, } | { "type": "brief", task: string, layer: Layer, };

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

export type Enrolment = { name: string, 
/**
 * For the first passkey.
 */
code?: string, 
/**
 * For a later one.
 */
vouch?: Signature, };

export type ExecutionMode = "step_confirm" | "direct_to_review";

export type Failure = { notifier: Notifier, message: string, attempts: number, retry_at: string, };

export type FileChange = "added" | "modified" | "deleted" | "renamed";

export type FileDiff = { path: string, old_path: string | null, change: FileChange, added: number, removed: number, binary: boolean, 
/**
 * Unified hunks, without the file header.
 */
patch: string, truncated: boolean, };

export type Folder = { name: string, path: string, is_repository: boolean, };

export type Hold = { "why": "next_step", text: string, } | { "why": "changed_checks", files: Array<string>, commit: string, } | { "why": "weaker_confinement", gaps: Array<string>, } | { "why": "lapsed" };

export type ItemKind = "note" | "task" | "card";

export type Layer = "sentence" | "walkthrough" | "decisions";

export type Limits = { active_minutes: number, turns: number, 
/**
 * For the part that an API bills.
 */
cost: number, currency: string, };

export type Listing = { folder: Folder, 
/**
 * Null at the top of where projects may be.
 */
parent: string | null, inside: Array<Folder>, truncated: boolean, };

export type LogKind = "state" | "setup" | "verify" | "said" | "allowed" | "asked" | "refused" | "steered";

export type LogLine = { at: string, kind: LogKind, text: string, };

export type ManagedProject = { name: string, };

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

export type NewComment = { path: string, side: Side, line: number, text: string, };

export type NewNote = { text: string, };

export type NewProject = { path: string, verify: Array<VerifyCommand>, terms: Terms, };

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

export type Order = { "what": "changes", text: string, } | { "what": "steer", text: string, } | { "what": "approve", commit: string | null, } | { "what": "void" } | { "what": "retry" };

export type Outbox = { 
/**
 * Most urgent first.
 */
calls: Array<OutboxEntry>, quiet: Quiet | null, window: string, 
/**
 * Those that are set up.
 */
notifiers: Array<Notifier>, };

export type OutboxEntry = { id: string, task: string, goal: string, project_name: string, reason: string, state: CallState, created_at: string, heard: boolean, delivered: Array<Notifier>, failures: Array<Failure>, };

export type Owner = "agent" | "user";

export type Pack = { project: string, project_name: string, kind: ProjectKind, goal: string, steps: Array<Step>, acceptance: Array<string>, 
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

export type Passkey = { id: string, name: string, created_at: string, used_at: string | null, };

export type Problem = { code: string, 
/**
 * The cause and the next step.
 */
message: string, };

export type Project = { id: string, name: string, path: string, 
/**
 * As the user accepted them. Later edits to `project.toml` do not change these.
 */
verify: Array<VerifyCommand>, terms: Terms, };

export type ProjectKind = "coding" | "writing";

export type ProjectPath = { path: string, };

export type ProjectPreview = { name: string, path: string, branch: string, verify: Array<VerifyCommand>, terms: Terms, 
/**
 * Ignored files, such as `.env`, that the user may want in `terms.copy`.
 */
could_copy: Array<string>, warnings: Array<string>, refused_keys: Array<string>, };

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

export type Review = { task: Task, proof: Proof | null, criteria: Array<Criterion>, files: Array<FileDiff>, verify: Array<VerifyResult>, 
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

export type ServerMessage = { "type": "ready", session: string, audio: AudioFormat | null, } | { "type": "transcript", turn: number, text: string, final: boolean, } | { "type": "draft", text: string, } | { "type": "reply", utterance: number, text: string, } | { "type": "utterance_end", utterance: number, } | { "type": "pause", utterance: number, } | { "type": "resume", utterance: number, } | { "type": "flush", utterance: number, heard: string, } | { "type": "activity", activity: Activity, } | { "type": "floor", held: boolean, } | { "type": "timing" } & Timing | { "type": "card" } & Card | { "type": "card_closed", id: string, outcome: CardOutcome, title: string, } | { "type": "callback", id: string, reason: string, task: string, text: string, sound: CallSound, } | { "type": "changed" } | { "type": "suspended" } | { "type": "error" } & Problem;

export type Side = "old" | "new";

export type Signature = { ceremony: string, 
/**
 * Null if the browser's prompt failed.
 */
credential: unknown, };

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

export type Status = { version: string, voice: VoiceStatus, dialog_model: string | null, agent: string | null, settings_error: string | null, };

export type Steered = { how: Steering, task: Task, };

export type Steering = "live" | "cancel_and_resume" | "next_run";

export type Step = { owner: Owner, text: string, };

export type TalkAction = "send" | "edit" | "cancel";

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

export type TodayItem = { id: string, kind: ItemKind, title: string, detail: string | null, created_at: string, };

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
