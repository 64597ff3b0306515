//! One call. Its handlers never wait: `client` takes the socket's messages, `speech` the pipeline's and the brain's,
//! `late` what slow work has to say, and `news` the daemon's.

mod client;
mod countdown;
mod late;
mod news;
mod speech;

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use axum::extract::ws::WebSocket;
use tokio::sync::mpsc;
use wilco_brain::{Announcement, Conversation, Cue, Permit};
use wilco_daemon::{audit::Actor, cards::Consent, devices::Device, new_id, settings::Announce};
use wilco_pipeline::{Event, Line, Mode, audio::Format};

use super::{
    Shared,
    clerk::{self, Errand},
    commentary::Commentary,
    floor::Seat,
    socket::{Incoming, Socket},
    unprompted::Unprompted,
};
use crate::{
    voice,
    wire::{ClientMessage, Exchange, PROTOCOL, ServerMessage},
};

/// When this many cues are unread, the brain waits.
const CUE_QUEUE: usize = 256;
const SESSION_DIGITS: usize = 24;
const HELLO_PATIENCE: Duration = Duration::from_secs(60);

struct Call {
    shared: Shared,
    socket: Socket,
    session: String,
    actor: Actor,
    line: Line,
    conversation: Conversation,
    consent: Consent,
    unprompted: Unprompted,
    commentary: Commentary,
    /// The project whose knowledge this session has brought up to date.
    in_hand: Option<String>,
    suspended: bool,
    /// Slow work will have something to say, so the session is not idle.
    working: bool,
    errands: mpsc::Sender<Errand>,
    cues: mpsc::Sender<(u32, Cue)>,
    seat: Seat,
    /// What the client asked for. The line is in this mode only while the call holds the floor.
    mode: Mode,
    format: Option<Format>,
    holds_floor: bool,
    /// Somebody could object to a countdown.
    is_attended: bool,
    /// Bad audio comes fifty times a second, and is reported once.
    audio_refused: bool,
    /// The answer in progress.
    thought: Option<(u32, Permit)>,
    /// Why each unfinished statement is being made, by its tag.
    purposes: HashMap<u32, Purpose>,
    tags: u32,
    /// The last utterance worth repeating, and the card that it announced.
    repeatable: Option<(u32, Option<Announcement>)>,
}

#[derive(Default)]
struct Purpose {
    announces: Option<Announcement>,
    /// Each callback that it makes, with the words that stand for it.
    callbacks: Vec<(String, String)>,
    closes_session: bool,
    /// It is about the hearing rather than the subject, so "say that again" skips it.
    aside: bool,
    /// It only fills a silence, so it is no part of the history.
    holding: bool,
    late: bool,
}

/// The call ends the moment that its device is revoked, or else that its token is replaced.
pub async fn run(shared: Shared, socket: WebSocket, device: Option<Device>, token: &str) {
    let (mut socket, daemon) = (Socket::new(socket, device.is_some()), shared.daemon.clone());
    let mut revoked = std::pin::pin!(async {
        match &device {
            Some(device) => {
                daemon.until_revoked(&device.id).await;
                "This device was revoked. Pair it again to go on."
            }
            None => {
                daemon.until_rotated(token).await;
                "The token was replaced. Run `wilco open` to go on."
            }
        }
    });
    let (hello, session) = tokio::select! {
        biased;
        _ = &mut revoked => return,
        hello = tokio::time::timeout(HELLO_PATIENCE, await_hello(&mut socket)) => match hello {
            Ok(Some(hello)) => hello,
            Ok(None) => return,
            Err(_) => return socket.problem("bad_frame", "No hello came in a minute. Connect again, and send it first."),
        },
    };
    let actor = Actor::at(device.as_ref(), &session);
    let _open = shared.daemon.open_console();
    let saved = shared.daemon.recent_exchanges(session.clone(), Conversation::REMEMBERED).await.unwrap_or_default();
    let (errands, mut news) = clerk::hire(shared.daemon.clone(), session.clone(), actor.clone());
    let ((cues, mut cued), mut voice) = (mpsc::channel(CUE_QUEUE), shared.voice.clone());
    let (mut engine_notices, mut drafts) = (shared.engine_notices.subscribe(), shared.brain.drafts());
    let conversation = Conversation::resume(shared.brain.clone(), &session, saved);
    conversation.set_projects(shared.daemon.projects().await.unwrap_or_default());
    let mut call = Call {
        socket,
        session,
        actor,
        line: Line::new(voice::line_options(&shared.daemon.settings())),
        conversation,
        commentary: Commentary::default(),
        in_hand: None,
        suspended: false,
        working: false,
        consent: Consent::default(),
        unprompted: Unprompted::new(shared.daemon.settings().calls.announce == Announce::Chime),
        errands,
        cues,
        seat: shared.floor.seat(),
        mode: Mode::Text,
        format: None,
        holds_floor: false,
        is_attended: true,
        audio_refused: false,
        thought: None,
        purposes: HashMap::new(),
        tags: 0,
        repeatable: None,
        shared,
    };
    if let Some(engines) = voice.borrow_and_update().engines.clone() {
        call.line.set_engines(engines);
    }
    call.on_message(hello);
    call.tell_earlier();
    call.conversation
        .open_choices()
        .into_iter()
        .for_each(|choices| call.socket.send(ServerMessage::Choices { choices }));
    call.follow_project();
    loop {
        call.drain_line();
        let speak_up_at =
            call.unprompted.due_at(Instant::now(), call.line.has_voice()).filter(|_| call.line.is_quiet());
        let counted_down_at = call.consent.countdown().map(|(_, at)| at);
        tokio::select! {
            message = &mut revoked => break call.socket.problem("revoked", message),
            incoming = call.socket.receive() => match incoming {
                Some(Incoming::Message(message)) => call.on_message(message),
                Some(Incoming::Audio(bytes)) => call.on_audio(&bytes),
                None => break,
            },
            output = call.line.next() => call.on_output(output),
            Some((thought, cue)) = cued.recv() => call.on_cue(thought, cue),
            Some(news) = news.recv() => call.on_news(news),
            Ok(drafting) = drafts.recv() => call.on_drafting(drafting),
            Ok(cause) = engine_notices.recv() => call.on_fallback(&cause),
            () = call.seat.changed() => call.follow_floor(),
            Ok(()) = voice.changed() => voice.borrow().engines.iter().for_each(|engines| call.line.set_engines(engines.clone())),
            () = tokio::time::sleep_until(speak_up_at.unwrap_or_else(Instant::now).into()), if speak_up_at.is_some() => call.speak_up(),
            () = tokio::time::sleep_until(counted_down_at.unwrap_or_else(Instant::now).into()), if counted_down_at.is_some() => call.end_countdown(),
        }
    }
    // Records how much of an unfinished reply was heard.
    call.line.send(Event::Hush { tag: None });
    call.drain_line();
    call.conversation.end();
    call.errand(Errand::Nominate(call.conversation.take_said()));
}

/// Returns the first message, and the session that it resumes or a new one.
async fn await_hello(socket: &mut Socket) -> Option<(ClientMessage, String)> {
    loop {
        if let Incoming::Message(message) = socket.receive().await?
            && let ClientMessage::Hello { session, .. } = &message
        {
            let well_formed = |id: &String| id.len() == SESSION_DIGITS && id.chars().all(|c| c.is_ascii_hexdigit());
            let session = session.clone().filter(well_formed).unwrap_or_else(|| new_id(SESSION_DIGITS));
            return Some((message, session));
        }
        socket.problem("bad_frame", format!("The call has not begun. Send hello with protocol {PROTOCOL} first."));
    }
}

impl Call {
    fn drain_line(&mut self) {
        while let Some(output) = self.line.try_next() {
            self.on_output(output);
        }
        let unsaved = self.conversation.take_unsaved();
        if !unsaved.is_empty() {
            self.errand(Errand::Save(unsaved));
        }
    }

    fn tell_earlier(&mut self) {
        let words = self.conversation.words_so_far();
        if !words.is_empty() {
            let exchanges = words.into_iter().map(|(said, heard)| Exchange { said, heard }).collect();
            self.socket.send(ServerMessage::Earlier { exchanges });
        }
    }

    fn follow_project(&mut self) {
        let project = self.conversation.project();
        if project != self.in_hand && !self.suspended {
            self.in_hand.clone_from(&project);
            self.errand(Errand::TakeInHand(project.clone()));
            self.socket.send(ServerMessage::InHand { project });
        }
    }

    fn suspend(&mut self) {
        self.line.send(Event::SessionOpen(false));
        (self.suspended, self.in_hand) = (true, None);
        self.conversation.set_resting(true);
        self.errand(Errand::Nominate(self.conversation.take_said()));
        self.socket.send(ServerMessage::Suspended);
    }

    fn errand(&mut self, errand: Errand) {
        if self.errands.try_send(errand).is_err() {
            self.socket
                .problem("busy", "Too many requests are waiting for the disk, so one was dropped. Try it again.");
        }
    }

    /// Says something as an utterance of its own.
    fn state(&mut self, thought: Option<u32>, text: String, purpose: Purpose) {
        let tag = Some(self.tag_for(purpose));
        self.line.send(Event::Statement { thought, text, tag });
    }

    fn tag_for(&mut self, purpose: Purpose) -> u32 {
        self.tags += 1;
        self.purposes.insert(self.tags, purpose);
        self.tags
    }

    /// Stops the statements that no longer apply.
    fn hush(&mut self, outdated: impl Fn(&Purpose) -> bool) {
        for (tag, _) in self.purposes.extract_if(|_, purpose| outdated(purpose)) {
            self.line.send(Event::Hush { tag: Some(tag) });
        }
    }
}
