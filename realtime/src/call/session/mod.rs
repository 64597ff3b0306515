//! One call, with no socket: messages go in, and messages come out. Its handlers never wait.
//!
//! `client` takes the client's messages, `speech` the pipeline's and the brain's, `late` what slow work has to say, and
//! `updates` the daemon's.

mod client;
mod countdown;
mod late;
mod speech;
#[cfg(test)]
mod tests;
mod updates;

use std::{collections::HashMap, time::Instant};

use tokio::sync::{broadcast, mpsc, watch};
use wilco_brain::{Announcement, AttemptControl, BrainEvent, Conversation, Drafting};
use wilco_daemon::{audit::Actor, callbacks::OpenConsole, cards::Consent, new_id, settings::Announce};
use wilco_model::{CallbackId, DeviceId, ProjectId};
use wilco_pipeline::{Event, Line, Mode, audio::Format};

use super::{
    Shared,
    commentary::Commentary,
    floor::FloorClaim,
    unprompted::Unprompted,
    worker::{self, Update, WorkerRequest},
};
use crate::{
    voice::{self, VoiceState},
    wire::{ClientMessage, Exchange, Problem, ServerMessage},
};

/// When this many of its brain_events are unread, the brain waits.
const BRAIN_QUEUE: usize = 256;
const SESSION_DIGITS: usize = 24;

pub enum Incoming {
    Message(ClientMessage),
    Audio(Vec<u8>),
}

#[derive(Debug)]
pub enum Outgoing {
    Message(Box<ServerMessage>),
    Audio { utterance: u32, bytes: Vec<u8> },
}

pub struct Session {
    shared: Shared,
    is_on_a_device: bool,
    id: String,
    actor: Actor,
    client: Client,
    /// What the client has yet to be sent. The caller empties it after each step.
    outgoing: Vec<Outgoing>,
    line: Line,
    conversation: Conversation,
    consent: Consent,
    unprompted: Unprompted,
    commentary: Commentary,
    claim: FloorClaim,
    /// The project whose knowledge this session has brought up to date.
    in_hand: Option<ProjectId>,
    suspended: bool,
    /// Slow work will have something to say, so the session is not idle.
    working: bool,
    /// Since the exchanges were last saved. The daemon is told only then, so that no answer waits for that write.
    has_talked: bool,
    requests: mpsc::Sender<WorkerRequest>,
    brain_events: mpsc::Sender<(u32, BrainEvent)>,
    sources: Sources,
    /// The answer in progress.
    thought: Option<(u32, AttemptControl)>,
    /// The unfinished statements, by their tags.
    statements: HashMap<u32, Statement>,
    tags: u32,
    /// The last utterance worth repeating, and the card that it announced.
    repeatable: Option<(u32, Option<Announcement>)>,
    _counts_as_open: OpenConsole,
}

/// What the client has asked for, and how it stands.
struct Client {
    /// The line is in this mode only while the call holds the floor.
    mode: Mode,
    format: Option<Format>,
    holds_floor: bool,
    /// Somebody could object to a countdown.
    is_attended: bool,
    /// Bad audio comes fifty times a second, and is reported once.
    audio_refused: bool,
}

/// What the session hears from, besides its client and its line.
struct Sources {
    brain_events: mpsc::Receiver<(u32, BrainEvent)>,
    updates: mpsc::Receiver<Update>,
    drafts: broadcast::Receiver<Drafting>,
    fallbacks: broadcast::Receiver<String>,
    voice: watch::Receiver<VoiceState>,
}

/// Why something is being said as an utterance of its own.
#[derive(Default)]
struct Statement {
    announces: Option<Announcement>,
    /// Each callback that it makes, with the words that stand for it.
    callbacks: Vec<(CallbackId, String)>,
    closes_session: bool,
    /// It is about the hearing rather than the subject, so "say that again" skips it.
    aside: bool,
    /// It only fills a silence, so it is no part of the history.
    holding: bool,
    late: bool,
}

impl Session {
    /// `hello` is the client's first message. The session that it names is resumed.
    pub async fn begin(shared: Shared, device: Option<&DeviceId>, hello: ClientMessage) -> Self {
        let (daemon, settings) = (shared.daemon.clone(), shared.daemon.settings());
        let well_formed = |id: &String| id.len() == SESSION_DIGITS && id.chars().all(|c| c.is_ascii_hexdigit());
        let resumed = if let ClientMessage::Hello { session, .. } = &hello { session.clone() } else { None };
        let id = resumed.filter(well_formed).unwrap_or_else(|| new_id(SESSION_DIGITS));
        let (actor, _counts_as_open) = (Actor::at(device, &id), daemon.callbacks.open_console());
        let saved = daemon.transcripts.recent_exchanges(id.clone(), Conversation::REMEMBERED).await.unwrap_or_default();
        let ((requests, updates), (brain_events, received)) =
            (worker::spawn(daemon.clone(), id.clone(), actor.clone()), mpsc::channel(BRAIN_QUEUE));
        let (drafts, fallbacks) = (shared.brain.drafts(), shared.engine_notices.subscribe());
        let conversation = Conversation::resume(shared.brain.clone(), &id, saved, device.is_some());
        conversation.set_projects(daemon.projects().await.unwrap_or_default());
        let mut session = Self {
            is_on_a_device: device.is_some(),
            id,
            actor,
            client: Client {
                mode: Mode::Text,
                format: None,
                holds_floor: false,
                is_attended: true,
                audio_refused: false,
            },
            outgoing: Vec::new(),
            line: Line::new(voice::line_options(&settings)),
            conversation,
            consent: Consent::default(),
            unprompted: Unprompted::new(settings.calls.announce == Announce::Chime),
            commentary: Commentary::default(),
            claim: shared.floor.claim(),
            in_hand: None,
            suspended: false,
            working: false,
            has_talked: false,
            requests,
            brain_events,
            sources: Sources { brain_events: received, updates, drafts, fallbacks, voice: shared.voice.clone() },
            thought: None,
            statements: HashMap::new(),
            tags: 0,
            repeatable: None,
            _counts_as_open,
            shared,
        };
        session.take_engines();
        session.on_message(hello);
        session.tell_earlier();
        if let Some(choices) = session.conversation.open_choices() {
            session.send(ServerMessage::Choices { choices });
        }
        session.follow_project();
        session
    }

    pub fn receive(&mut self, incoming: Incoming) {
        match incoming {
            Incoming::Message(message) => self.on_message(message),
            Incoming::Audio(bytes) => self.on_audio(&bytes),
        }
    }

    /// All that is to be sent to the client, in order.
    pub fn take_outgoing(&mut self) -> Vec<Outgoing> {
        self.drain_line();
        std::mem::take(&mut self.outgoing)
    }

    /// Waits for one thing that does not come from the client, and handles it. Cancel-safe.
    pub async fn advance(&mut self) {
        let speak_up_at =
            self.unprompted.due_at(Instant::now(), self.line.has_voice()).filter(|_| self.line.is_quiet());
        let counted_down_at = self.consent.countdown().map(|(_, at)| at);
        let Sources { brain_events, updates, drafts, fallbacks, voice } = &mut self.sources;
        tokio::select! {
            output = self.line.next() => self.on_output(output),
            Some((thought, event)) = brain_events.recv() => self.on_brain_event(thought, event),
            Some(update) = updates.recv() => self.on_update(update),
            Ok(drafting) = drafts.recv() => self.on_drafting(drafting),
            Ok(cause) = fallbacks.recv() => self.on_fallback(&cause),
            Ok(()) = voice.changed() => self.take_engines(),
            () = self.claim.changed() => self.follow_floor(),
            Some(()) = until(speak_up_at) => self.speak_up(),
            Some(()) = until(counted_down_at) => self.end_countdown(),
        }
    }

    /// Records how much of an unfinished reply was heard.
    pub fn end(mut self) {
        self.line.send(Event::Hush { tag: None });
        self.drain_line();
        self.conversation.end();
        self.request(WorkerRequest::Nominate(self.conversation.take_said()));
    }

    fn take_engines(&mut self) {
        if let Some(engines) = self.sources.voice.borrow_and_update().engines.clone() {
            self.line.set_engines(engines);
        }
    }

    fn send(&mut self, message: ServerMessage) {
        self.outgoing.push(Outgoing::Message(message.into()));
    }

    fn problem(&mut self, code: &str, message: impl Into<String>) {
        self.send(ServerMessage::Error(Problem::new(code, message)));
    }

    fn drain_line(&mut self) {
        while let Some(output) = self.line.try_next() {
            self.on_output(output);
        }
        let unsaved = self.conversation.take_unsaved();
        if !unsaved.is_empty() {
            self.request(WorkerRequest::Save(unsaved));
            if std::mem::take(&mut self.has_talked) {
                self.request(WorkerRequest::Talked);
            }
        }
    }

    fn tell_earlier(&mut self) {
        let words = self.conversation.words_so_far();
        if !words.is_empty() {
            let exchanges = words.into_iter().map(|(said, heard)| Exchange { said, heard }).collect();
            self.send(ServerMessage::Earlier { exchanges });
        }
    }

    fn follow_project(&mut self) {
        let project = self.conversation.project();
        if project != self.in_hand && !self.suspended {
            self.in_hand.clone_from(&project);
            self.request(WorkerRequest::TakeInHand(project.clone()));
            self.send(ServerMessage::InHand { project });
        }
    }

    fn suspend(&mut self) {
        self.line.send(Event::SessionOpen(false));
        (self.suspended, self.in_hand) = (true, None);
        self.conversation.set_resting(true);
        self.request(WorkerRequest::Nominate(self.conversation.take_said()));
        self.send(ServerMessage::Suspended);
    }

    fn request(&mut self, request: WorkerRequest) {
        if self.requests.try_send(request).is_err() {
            self.problem("busy", "Too many requests are waiting for the disk, so one was dropped. Try it again.");
        }
    }

    /// Says something as an utterance of its own.
    fn say(&mut self, thought: Option<u32>, text: String, statement: Statement) {
        let tag = Some(self.tag_for(statement));
        self.line.send(Event::Statement { thought, text, tag });
    }

    fn tag_for(&mut self, statement: Statement) -> u32 {
        self.tags += 1;
        self.statements.insert(self.tags, statement);
        self.tags
    }

    /// Stops the statements that no longer apply.
    fn hush(&mut self, outdated: impl Fn(&Statement) -> bool) {
        for (tag, _) in self.statements.extract_if(|_, statement| outdated(statement)) {
            self.line.send(Event::Hush { tag: Some(tag) });
        }
    }
}

async fn until(deadline: Option<Instant>) -> Option<()> {
    tokio::time::sleep_until(deadline?.into()).await;
    Some(())
}
