//! What the client sends.

use wilco_pipeline::{
    Ending, Event, Mode,
    audio::{Codec, Format},
};

use super::{Session, WorkerRequest};
use crate::wire::{self, AudioFormat, ClientMessage, PROTOCOL, Problem, ServerMessage, TalkAction, VoiceStatus};

const LONGEST_TEXT: usize = 20_000;

impl Session {
    pub(super) fn on_message(&mut self, message: ClientMessage) {
        if !matches!(message, ClientMessage::Played { .. } | ClientMessage::Ping | ClientMessage::Unknown) {
            self.stop_countdown();
        }
        match message {
            ClientMessage::Hello { protocol, mode, audio, aloud, language, .. } => {
                if let Err(problem) = self.hello(protocol, mode, audio) {
                    self.send(ServerMessage::Error(problem));
                }
                let (voiced, in_chinese) =
                    (self.client.mode != Mode::Text, language.is_some_and(|tag| tag.starts_with("zh")));
                self.conversation.set_client(voiced, aloud.unwrap_or(voiced), in_chinese);
                self.conversation.get_ready();
                self.reword_callbacks();
            }
            ClientMessage::Text { text, .. } if text.trim().is_empty() => {
                self.problem("invalid", "The text is empty. Type something first.");
            }
            ClientMessage::Text { text, .. } if text.chars().count() > LONGEST_TEXT => {
                self.problem("invalid", format!("The text is over {LONGEST_TEXT} characters. Send it in parts."));
                self.send(ServerMessage::Draft { text });
            }
            ClientMessage::Text { text, over_speech } => {
                self.open_session();
                let typed = if over_speech == Some(true) { Event::TypedOverSpeech } else { Event::Typed };
                self.line.send(typed(text.trim().to_owned()));
            }
            ClientMessage::TalkStart if self.client.mode == Mode::Text => {
                self.problem("bad_frame", "This call is in text mode. Send hello with a voice mode before talking.");
            }
            ClientMessage::TalkStart => {
                self.client.is_attended = true;
                self.open_session();
                if self.can_listen() {
                    self.line.send(Event::TalkStart);
                }
            }
            ClientMessage::TalkEnd { action } => self.line.send(Event::TalkEnd(match action {
                TalkAction::Send => Ending::Send,
                TalkAction::Edit => Ending::Edit,
                TalkAction::Cancel => Ending::Cancel,
            })),
            ClientMessage::Played { utterance, ms } => self.line.send(Event::Played { utterance, ms }),
            ClientMessage::CardAnswer { id, given } => match given.require_fit_for_a_device() {
                Err(refusal) if self.is_on_a_device => self.problem("not_local", refusal.message),
                _ => self.request(WorkerRequest::Tap(id, given)),
            },
            ClientMessage::CallbackAck { id } => self.request(WorkerRequest::Acknowledge(id)),
            ClientMessage::Brief { task, layer } => {
                self.open_session();
                self.line.send(Event::Hush { tag: None });
                self.request(WorkerRequest::Brief { task, layer });
            }
            ClientMessage::About { project, focus } => {
                self.conversation.talk_about(project, focus);
                self.follow_project();
            }
            ClientMessage::Attention { present } => self.client.is_attended = present,
            ClientMessage::Ping => self.send(ServerMessage::Pong),
            ClientMessage::Greet => self.request(WorkerRequest::LookIfBlank),
            ClientMessage::Unknown => {}
        }
    }

    pub(super) fn on_audio(&mut self, bytes: &[u8]) {
        let refusal = match self.client.mode {
            Mode::Text => Some("this call is in text mode. Send hello with a voice mode first".to_owned()),
            _ => self.line.hear(bytes).err().map(|error| error.to_string()),
        };
        if let Some(cause) = refusal.filter(|_| !std::mem::replace(&mut self.client.audio_refused, true)) {
            self.problem("bad_audio", format!("Audio was dropped: {cause}."));
        }
    }

    /// A later hello changes the mode and keeps the conversation.
    fn hello(&mut self, protocol: u32, mode: wire::Mode, audio: Option<AudioFormat>) -> Result<(), Problem> {
        if protocol != PROTOCOL {
            return Err(Problem::new(
                "protocol",
                format!("Protocol {protocol} is not known. Send hello with protocol {PROTOCOL}."),
            ));
        }
        let audio = audio.filter(|_| mode != wire::Mode::Text);
        if audio.is_none() && mode != wire::Mode::Text {
            return Err(Problem::new(
                "bad_audio",
                "A voice mode needs a format. Send hello with audio: {codec, rate}.",
            ));
        }
        let format = audio.map(|AudioFormat { codec, rate }| match codec {
            wire::Codec::Pcm16 => Format::negotiate(Codec::Pcm16, rate),
            wire::Codec::Opus => Format::negotiate(Codec::Opus, rate),
        });
        self.client.format = format
            .transpose()
            .map_err(|error| Problem::new("bad_audio", format!("The call was not set up: {error}.")))?;
        if self.client.mode == Mode::HandsFree && mode != wire::Mode::HandsFree {
            self.hang_up();
        }
        self.client.is_attended |= mode == wire::Mode::HandsFree && self.client.mode != Mode::HandsFree;
        self.client.mode = match mode {
            wire::Mode::HandsFree => Mode::HandsFree,
            wire::Mode::PushToTalk => Mode::PushToTalk,
            wire::Mode::Text => Mode::Text,
        };
        (self.client.audio_refused, self.client.holds_floor) = (false, self.client.mode != Mode::Text);
        if self.client.holds_floor {
            self.claim.take()
        } else {
            self.claim.leave()
        }
        self.apply_mode();
        // Whatever the old format left to send goes out before the new one is announced.
        self.drain_line();
        let audio = audio.zip(self.client.format).map(|(asked, agreed)| AudioFormat { rate: agreed.rate(), ..asked });
        let forgets = self.shared.daemon.erasures.forget_count();
        self.send(ServerMessage::Ready { session: self.id.clone(), audio, forgets });
        if self.client.mode != Mode::Text {
            self.request(WorkerRequest::LookForNews);
            self.request(WorkerRequest::KnowTheNames);
        }
        if self.client.mode == Mode::HandsFree {
            self.open_session();
            self.can_listen();
        }
        Ok(())
    }

    /// Silence at once. Until the user talks again, nobody is there to object to a countdown.
    fn hang_up(&mut self) {
        self.client.is_attended = false;
        self.line.send(Event::Hush { tag: None });
    }

    pub(super) fn open_session(&mut self) {
        if self.client.mode != Mode::Text && !self.claim.holds() {
            self.claim.take();
            self.follow_floor();
        }
        self.line.send(Event::SessionOpen(true));
        self.suspended = false;
        self.conversation.set_resting(false);
        self.follow_project();
    }

    pub(super) fn follow_floor(&mut self) {
        if self.client.holds_floor != self.claim.holds() {
            self.client.holds_floor = !self.client.holds_floor;
            self.stop_countdown();
            self.apply_mode();
            self.line.send(Event::SessionOpen(false));
            self.send(ServerMessage::Floor { held: self.client.holds_floor });
        }
    }

    fn apply_mode(&mut self) {
        let (mode, format) =
            if self.client.holds_floor { (self.client.mode, self.client.format) } else { (Mode::Text, None) };
        if let Err(error) = self.line.set_mode(mode, format) {
            self.problem("bad_audio", format!("The call has no sound: {error}."));
        }
    }

    /// Tells the client if it cannot.
    fn can_listen(&mut self) -> bool {
        let message = match self.shared.voice.borrow().status.clone() {
            VoiceStatus::Ready => return true,
            VoiceStatus::Failed { message } => crate::voice::is_off(&message),
            _ => "The speech models are still loading. Type for now, or speak in a moment.".to_owned(),
        };
        self.problem("voice_not_ready", message);
        false
    }
}
