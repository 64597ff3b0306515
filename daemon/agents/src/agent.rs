//! One interface over the three protocols.

use std::{path::PathBuf, sync::LazyLock, time::Duration};

use regex::Regex;

use crate::{
    AgentError, AgentEvent, Protocol, Request,
    confine::Cell,
    drivers::{Acp, Claude, Codex, Driver, Wire},
    json_lines::Peer,
};

const HANDSHAKE_LIMIT: Duration = Duration::from_secs(120);
/// A longer message that mentions a limit is an account of the work.
const LONGEST_LIMIT_NOTICE: usize = 400;

#[derive(Clone, Debug, Default)]
pub struct AgentSession {
    pub worktree: PathBuf,
    /// The user's own checkout.
    pub repository: PathBuf,
    /// From [`AgentEvent::Session`].
    pub resume: Option<String>,
    /// Wilco's sandbox holds it, so it need not nest one of its own.
    pub confined: bool,
}

/// Dropping it ends the agent and everything that it started.
pub struct Agent {
    peer: Peer,
    driver: Box<dyn Driver>,
    wire: Wire,
    /// What it has said since its last action.
    last_words: String,
}

impl Agent {
    pub async fn start(
        cell: &Cell,
        protocol: Protocol,
        argv: &[String],
        session: AgentSession,
    ) -> Result<Self, AgentError> {
        let mut argv = argv.to_vec();
        let driver: Box<dyn Driver> = match protocol {
            Protocol::Claude => {
                argv.extend(session.resume.into_iter().flat_map(|id| ["--resume".to_owned(), id]));
                Box::new(Claude::default())
            }
            Protocol::Codex => Box::new(Codex::new(session)),
            Protocol::Acp => Box::new(Acp::new(session)),
        };
        let mut agent =
            Self { peer: Peer::start(cell, &argv)?, driver, wire: Wire::default(), last_words: String::new() };
        agent.driver.open(&mut agent.wire);
        let handshake = async {
            while !agent.wire.open {
                agent.receive().await?;
            }
            Ok(())
        };
        let silent = |_| Err(AgentError::Protocol("it did not open a session".into()));
        tokio::time::timeout(HANDSHAKE_LIMIT, handshake).await.unwrap_or_else(silent).map(|()| agent)
    }

    /// Starts a turn, whose events come from [`Self::next`].
    pub fn prompt(&mut self, text: &str) {
        self.last_words.clear();
        self.driver.prompt(text, &mut self.wire);
    }

    /// Adds to the running turn. Answer its open requests first.
    pub fn steer(&mut self, text: &str) {
        match self.wire.events.pop_back_if(|event| matches!(event, AgentEvent::TurnEnded(_))) {
            Some(_) => self.prompt(text),
            None => self.driver.steer(text, &mut self.wire),
        }
    }

    /// For this once: "always" would switch the gate off.
    pub fn allow(&mut self, request: Request) {
        self.driver.answer(request, None, &mut self.wire);
    }

    /// Returns false if the protocol had no way to pass on the reason.
    pub fn refuse(&mut self, request: Request, reason: &str) -> bool {
        self.driver.answer(request, Some(reason), &mut self.wire)
    }

    /// Sends what was prompted or answered, and waits for the next event. Cancel-safe.
    pub async fn next(&mut self) -> Result<AgentEvent, AgentError> {
        let event = loop {
            match self.wire.events.pop_front() {
                Some(event) => break event,
                None => self.receive().await.map_err(|error| self.explain(error))?,
            }
        };
        match &event {
            AgentEvent::Asks(..) => self.last_words.clear(),
            AgentEvent::Said(text) if self.last_words.len() <= LONGEST_LIMIT_NOTICE => self.last_words.push_str(text),
            AgentEvent::TurnEnded(_) => self.limit_notice().map_or(Ok(()), Err)?,
            _ => {}
        }
        Ok(event)
    }

    /// Returns once its whole process tree is gone.
    pub async fn stop(mut self) {
        self.peer.stop().await;
    }

    async fn receive(&mut self) -> Result<(), AgentError> {
        self.wire.outgoing.drain(..).try_for_each(|message| self.peer.send(message))?;
        let message = self.peer.receive().await?;
        self.driver.receive(&message, &mut self.wire)
    }

    /// Several agents report a limit as an ordinary message, and then end as if they had finished.
    fn limit_notice(&self) -> Option<AgentError> {
        let words = self.last_words.trim();
        (words.len() <= LONGEST_LIMIT_NOTICE && tells_of_limit(words)).then(|| AgentError::Limited(words.to_owned()))
    }

    fn explain(&self, error: AgentError) -> AgentError {
        match error {
            AgentError::Reported(said) | AgentError::Exited(said) if tells_of_limit(&said) => {
                AgentError::Limited(said.trim_start_matches(": ").to_owned())
            }
            error => self.limit_notice().unwrap_or(error),
        }
    }
}

pub(crate) fn tells_of_limit(text: &str) -> bool {
    static NOTICE: LazyLock<Regex> = LazyLock::new(|| {
        let ways = [
            r"(hit|reached|exceeded|exhausted) (your|a|the) [\w -]{0,24}(limit|quota|capacity)",
            r"(usage|rate|session|weekly|spend|hour)[ _-]limit (has been |was |is )?(reached|exceeded|hit)",
            r"quota (has been |was )?(exceeded|exhausted)|resource.exhausted|insufficient.quota|balance is too low",
            r"(error|status)\W{1,3}(code\W{1,3})?429|^\W*(429|too many requests|rate.limited)",
        ];
        wilco_redact::pattern(&format!("(?i){}", ways.join("|")))
    });
    NOTICE.is_match(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_notice_of_a_limit_is_told_from_work_on_one() {
        let notices = [
            "You've hit your usage limit. Try again at 5pm.",
            "Usage limit reached|1900000000",
            "exceeded retry limit, last status: 429 Too Many Requests",
            "API Error: 429",
            "You exceeded your current quota",
        ];
        assert_eq!(notices.map(tells_of_limit), [true; 5]);
        let accounts = ["I added a rate limit to the login route.", "It now answers 429 with Retry-After.", "Done."];
        assert_eq!(accounts.map(tells_of_limit), [false; 3]);
    }
}
