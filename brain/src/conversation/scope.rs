//! Which project and Focus item the talk is about. Memory is read from that project only.

use wilco_daemon::memory::{Erasure, Said};
use wilco_model::{Project, ProjectId, RecordBody, RecordId, Result, Shelf, Source};

use super::Conversation;
use crate::{
    entries::{Circumstances, Entries, Note, Wording},
    interview::{named_in, placed_in},
};

impl Conversation {
    pub fn set_projects(&self, projects: Vec<Project>) {
        self.state().projects = projects;
    }

    /// The user has chosen on screen.
    pub fn talk_about(&self, project: Option<ProjectId>, focus: Option<RecordId>) {
        let mut state = self.state();
        (state.project, state.focus) = (project, focus);
    }

    /// The one last named or chosen, or else the only one.
    pub fn project(&self) -> Option<ProjectId> {
        let state = self.state();
        let is_meant = |project: &&Project| state.projects.len() == 1 || state.project.as_ref() == Some(&project.id);
        state.projects.iter().find(is_meant).map(|project| project.id.clone())
    }

    pub(super) fn projects(&self) -> Vec<Project> {
        self.state().projects.clone()
    }

    pub(super) fn known_project(&self, id: &ProjectId) -> Option<Project> {
        self.state().projects.iter().find(|project| project.id == *id).cloned()
    }

    pub(crate) fn project_named(&self, text: &str) -> Option<ProjectId> {
        let projects = &self.state().projects;
        placed_in(text, projects)
            .map(|(project, _)| project)
            .or_else(|| named_in(text, projects, 1.0))
            .map(|project| project.id)
    }

    /// For a turn that may not be committed yet.
    pub(crate) fn project_for(&self, text: &str) -> Option<ProjectId> {
        self.project_named(text).or_else(|| self.project())
    }

    pub(crate) fn source(&self, turn: u32) -> Source {
        Source { session: Some(self.session.to_string()), exchange: Some(self.exchange(turn)), ..Source::default() }
    }

    /// A turn's number in the session, which may be older than this connection.
    pub fn exchange(&self, turn: u32) -> u32 {
        self.state().history.number(turn)
    }

    /// The entries for a note, which the user said or a model made of `said`.
    pub(crate) fn entries(&self, turn: u32, said: &str, note: &Note) -> Entries {
        let project = self.project_for(said);
        let focus = self.state().focus.clone();
        Entries::of(
            note,
            &Circumstances { focus: focus.as_ref(), project: project.as_ref(), source: self.source(turn) },
        )
    }

    /// A Focus item that has ended takes no more notes.
    pub(super) async fn follow_the_focus(&self) -> Result<()> {
        let Some(id) = self.state().focus.clone() else { return Ok(()) };
        let body = self.brain.access.record(id).await.map(|record| record.body);
        if !matches!(body, Ok(RecordBody::Focus(focus)) if focus.state.goes_on()) {
            self.state().focus = None;
        }
        Ok(())
    }

    /// For a model's words, which the model for understanding parts as it would the user's.
    pub(crate) async fn note_in(&self, text: &str) -> Result<Note> {
        let (access, parts) =
            (&self.brain.access, self.brain.meanings.read(text, false).await.map(|reading| reading.items()));
        let focuses = access.records(Shelf::Focuses).await?;
        Ok(Note::of(
            text,
            Wording::Whole(0..text.len(), parts),
            &access.now(),
            focuses.iter().map(|it| (&it.id, it.body.title())),
        ))
    }

    /// The user's turns since the last call, for nomination.
    pub fn take_said(&self) -> Vec<Said> {
        let mut said = self.state().history.take_said();
        // A recogniser may have left out the question mark.
        said.retain(|said| said.text.contains(['.', '。']) || !crate::interview::is_a_question(&said.text));
        said
    }

    pub fn forget_words(&self, erasure: &Erasure) {
        let mut state = self.state();
        state.history.scrub(&self.session, erasure);
        state.checkpoint = None;
    }
}
