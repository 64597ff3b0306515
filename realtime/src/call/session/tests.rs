//! A real daemon and brain behind a session, with no socket and no speech.

use std::{collections::VecDeque, sync::Arc};

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::sync::{broadcast, watch};
use wilco_brain::Brain;
use wilco_daemon::{Daemon, Home, audit::Actor};

use super::{Incoming, Outgoing, Session};
use crate::{
    call::{Floor, Shared},
    wire::VoiceStatus,
};

fn shared() -> (Shared, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let clock = Arc::new(|| "2027-01-04T12:00:00Z".parse().unwrap());
    let daemon = Daemon::open(Home::new(folder.path()), clock, "/nonexistent".as_ref()).unwrap();
    let (brain, voice) = (Brain::new(daemon.brain_access()), watch::channel(VoiceStatus::Loading.into()).1);
    (Shared { daemon, brain, voice, engine_notices: broadcast::Sender::new(1), floor: Floor::default() }, folder)
}

struct Caller {
    session: Session,
    unread: VecDeque<Value>,
}

impl Caller {
    async fn typing(shared: &Shared) -> Self {
        let hello = serde_json::from_value(json!({"type": "hello", "protocol": 1, "mode": "text"})).unwrap();
        Self { session: Session::begin(shared.clone(), None, hello).await, unread: VecDeque::new() }
    }

    fn send(&mut self, message: Value) {
        self.session.receive(Incoming::Message(serde_json::from_value(message).unwrap()));
    }

    /// The first unread message of that type. The others stay unread.
    async fn expect(&mut self, kind: &str) -> Value {
        loop {
            for outgoing in self.session.take_outgoing() {
                let Outgoing::Message(message) = outgoing else { panic!("a text call got audio") };
                self.unread.push_back(json!(message));
            }
            match self.unread.iter().position(|message| message["type"] == kind) {
                Some(at) => return self.unread.remove(at).unwrap(),
                None => self.session.advance().await,
            }
        }
    }

    async fn hear(&mut self) -> String {
        let utterance = self.expect("utterance_end").await["utterance"].take();
        let pieces =
            self.unread.iter().filter(|message| message["type"] == "reply" && message["utterance"] == utterance);
        Vec::from_iter(pieces.map(|piece| piece["text"].as_str().unwrap())).join(" ")
    }

    async fn ask(&mut self, text: &str) -> String {
        self.send(json!({"type": "text", "text": text}));
        self.hear().await
    }
}

async fn to_dos(shared: &Shared) -> Vec<String> {
    shared.daemon.today().await.unwrap().blue.into_iter().map(|item| item.title).collect()
}

#[tokio::test]
async fn a_yes_answers_only_the_card_just_announced_in_that_session() {
    let (shared, _folder) = shared();
    let (mut call, mut other) = (Caller::typing(&shared).await, Caller::typing(&shared).await);
    assert_eq!(call.ask("yes").await, "Nothing is waiting for an answer.");
    let announcement = call.ask("Remind me to water the plants").await;
    let is_stray = |reply: String| reply.starts_with("I haven't just asked you anything");
    assert!(is_stray(other.ask("yes").await));
    assert_eq!(other.ask("Read the card").await, announcement);
    call.ask("status").await;
    assert!(is_stray(call.ask("yes").await));
    assert_eq!(call.ask("Read the card").await, announcement);
    call.send(json!({"type": "text", "text": "yes", "over_speech": true}));
    assert_eq!(call.hear().await, announcement);
    assert_eq!(call.ask("no").await, "Dropped.");
    assert!(other.ask("yes").await.contains("already rejected"));
    assert_eq!(other.expect("card_closed").await["outcome"], "rejected");
    assert!(to_dos(&shared).await.is_empty());
}

#[tokio::test]
async fn a_card_whose_target_was_redacted_takes_a_tap() {
    let (shared, _folder) = shared();
    let mut call = Caller::typing(&shared).await;
    for said in ["Note this: clean /srv/app/cache", "yes"] {
        assert!(call.ask(said).await.contains("needs a tap"));
    }
    let id = call.expect("card").await["id"].take();
    call.send(json!({"type": "card_answer", "id": id, "answer": "accept"}));
    assert_eq!(call.hear().await, "Noted.");
    assert_eq!(to_dos(&shared).await, ["Clean /srv/app/cache"]);
    assert_eq!(call.ask("today").await, "Yours to do: Clean a local path.");
}

#[tokio::test]
async fn wrapping_up_gives_the_status_and_the_next_turn_resumes() {
    let (shared, _folder) = shared();
    let mut call = Caller::typing(&shared).await;
    assert_eq!(call.ask("wrap up").await, "Wrapping up. Nothing is waiting for you.");
    call.expect("suspended").await;
    assert!(call.ask("Why is the sky blue?").await.contains("no dialog model"));
}

#[tokio::test]
async fn a_note_is_announced_under_its_own_topic_only() {
    let (shared, _folder) = shared();
    let mut call = Caller::typing(&shared).await;
    call.expect("learning").await;
    shared.daemon.editor.add_note("Buy stamps", Actor::user("test")).await.unwrap();
    assert_eq!(call.expect("changed").await["topics"], json!(["records"]));
}

#[tokio::test]
async fn audio_in_text_mode_is_refused_once() {
    let (shared, _folder) = shared();
    let mut call = Caller::typing(&shared).await;
    (0..50).for_each(|_| call.session.receive(Incoming::Audio(vec![0; 640])));
    assert_eq!(call.expect("error").await["code"], "bad_audio");
    assert!(call.unread.iter().all(|message| message["type"] != "error"));
}
