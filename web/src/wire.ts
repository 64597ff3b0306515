// Generated from the Rust wire types by `make wire`. Do not edit.

export type Activity = "idle" | "hearing" | "thinking" | "speaking";

export type Answer = "accept" | "reject";

export type Approval = { 
/**
 * The commit that was reviewed. If the task has moved on from it, the approval is refused.
 */
commit?: string, };

export type AudioFormat = { codec: Codec, rate: number, };

export type Card = { id: string, title: string, created_at: string, } & ({ "kind": "note", text: string, } | { "kind": "pack", pack: Pack, } | { "kind": "approval", task: string, project_name: string, action: string, reason: string, });

export type CardAnswer = { answer: Answer, };

export type CardOutcome = "accepted" | "rejected" | "withdrawn";

export type Changes = { text: string, };

export type ClientMessage = { "type": "hello", protocol: number, mode: Mode, audio?: AudioFormat, session?: string, } | { "type": "text", text: string, 
/**
 * For a client with its own speech: the last thing that Wilco said was not spoken to its end.
 */
over_speech?: boolean, } | { "type": "talk_start" } | { "type": "talk_end", action: TalkAction, } | { "type": "played", utterance: number, ms: number, } | { "type": "card_answer", id: string, answer: Answer, } | { "type": "callback_ack", id: string, };

export type Codec = "pcm16" | "opus";

export type FileChange = "added" | "modified" | "deleted" | "renamed";

export type FileDiff = { path: string, old_path: string | null, change: FileChange, added: number, removed: number, binary: boolean, 
/**
 * Unified hunks, without the file header.
 */
patch: string, truncated: boolean, };

export type ItemKind = "note" | "task" | "card";

export type Mode = "hands_free" | "push_to_talk" | "text";

export type NewNote = { text: string, };

export type NewProject = { path: string, verify: Array<VerifyCommand>, };

export type NewTask = { 
/**
 * An id or a name.
 */
project: string, goal: string, acceptance: Array<string>, };

export type Owner = "agent" | "user";

export type Pack = { project: string, project_name: string, goal: string, steps: Array<Step>, acceptance: Array<string>, verify: Array<VerifyCommand>, 
/**
 * The branch that the work is cut from and is meant for.
 */
target: string, warnings: Array<string>, };

export type Problem = { code: string, 
/**
 * The cause and the next step.
 */
message: string, };

export type Project = { id: string, name: string, path: string, 
/**
 * As the user accepted them. Later edits to `project.toml` do not change these.
 */
verify: Array<VerifyCommand>, };

export type ProjectPath = { path: string, };

export type ProjectPreview = { name: string, path: string, branch: string, verify: Array<VerifyCommand>, refused_keys: Array<string>, };

export type Review = { task: Task, files: Array<FileDiff>, verify: Array<VerifyResult>, 
/**
 * The agent's own account, which nothing has checked.
 */
agent_said: string, merge_command: string, };

export type ServerMessage = { "type": "ready", session: string, audio: AudioFormat | null, } | { "type": "transcript", turn: number, text: string, final: boolean, } | { "type": "draft", text: string, } | { "type": "reply", utterance: number, text: string, } | { "type": "utterance_end", utterance: number, } | { "type": "pause", utterance: number, } | { "type": "resume", utterance: number, } | { "type": "flush", utterance: number, heard: string, } | { "type": "activity", activity: Activity, } | { "type": "floor", held: boolean, } | { "type": "timing" } & Timing | { "type": "card" } & Card | { "type": "card_closed", id: string, outcome: CardOutcome, } | { "type": "callback", id: string, reason: string, task: string, text: string, } | { "type": "changed" } | { "type": "suspended" } | { "type": "error" } & Problem;

export type Status = { version: string, voice: VoiceStatus, dialog_model: string | null, agent: string | null, settings_error: string | null, };

export type Step = { owner: Owner, text: string, };

export type TalkAction = "send" | "edit" | "cancel";

export type Task = { id: string, state: TaskState, 
/**
 * Why it is waiting, blocked or failed.
 */
reason: string | null, branch: string, worktree: string, round: number, pack: Pack, 
/**
 * The commit that was verified.
 */
commit: string | null, created_at: string, updated_at: string, };

export type TaskState = "queued" | "running" | "blocked" | "failed" | "ready_for_review" | "review_approved_waiting_merge" | "task_done" | "cancel_requested" | "cancel_settled";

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
 * Null if it could not start or was killed.
 */
exit_code: number | null, output: string, };

export type VoiceStatus = { "state": "loading" } | { "state": "downloading", file: string, done: number, total: number, } | { "state": "ready" } | { "state": "failed", message: string, };
