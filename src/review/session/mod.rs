//! One reviewer at work: the post before them, what comes next, and retraining behind both.

mod card;
mod deal;
mod follow;
mod overview;
mod retrainer;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
pub use card::Card;
pub use deal::Mode;
use foldhash::HashMap;
pub use overview::List;

use self::overview::Overview;
use self::retrainer::Retrainer;
use super::counts::Counts;
use super::decide::{Desk, Entry};
use super::order::Candidate;
use super::survey::{self, Survey};
use super::train::Trained;
use crate::label::{Labels, Source};
use crate::model::Options;
use crate::store::{Action, Project, Reason, Seq, State, StoredPost, Verdict};
use crate::text::duplicate::{Group, Grouper};

/// A key press waits no longer than this for another writer.
const PATIENCE: Duration = Duration::from_secs(5);
/// Reviews have stopped paying when fewer than a tenth of this many have changed the model's label.
const RECENT_REVIEWS: usize = 60;

/// What a decision did to the counts, until a survey has it.
struct Effect {
    row: i64,
    decided: isize,
    close_calls: isize,
    errors: f64,
}

pub struct Session {
    project: Project,
    reviewer: String,
    /// Names this pane in its claim.
    pane: i64,
    claimed_at: Instant,
    mode: Mode,
    /// How many of a blind mode's posts come before the one on screen.
    passed: usize,
    card: Option<Card>,
    head: Vec<Candidate>,
    /// The groups that have been labelled or skipped since the pane opened, by anyone.
    set_aside: HashMap<Group, (Seq, Action)>,
    effects: Vec<Effect>,
    trained: Arc<Trained>,
    survey: Survey,
    /// The state of the project that the survey's model was made from, and the latest that is known.
    surveyed_with: State,
    followed: State,
    retrainer: Retrainer,
    overview: Overview,
    /// How many of the model's labels the last retraining changed.
    pub labels_changed: Option<usize>,
    /// While posts are being encoded: how many are done, of how many.
    pub encoding: Option<(usize, usize)>,
    pub warning: Option<String>,
    pub has_stopped_paying: bool,
}

impl Session {
    pub fn open(mut project: Project, reviewer: &str, mode: Mode) -> Result<Session> {
        let (survey, trained) = survey::with_model(&mut project)?;
        let trained = Arc::new(trained);
        let retrainer = Retrainer::start(&project);
        retrainer.survey(trained.clone());
        if let Some(source) = project.vector_source() {
            let decided = project.standings()?.into_iter().map(|(post, _)| post);
            retrainer
                .encode(&source.name, decided.chain(survey.ranking.iter().map(|candidate| candidate.seq)).collect());
        }
        project.set_patience(PATIENCE)?;
        let mut session = Session {
            project,
            reviewer: reviewer.into(),
            pane: fastrand::i64(..),
            claimed_at: Instant::now(),
            mode,
            passed: 0,
            card: None,
            head: survey.ranking.clone(),
            set_aside: HashMap::default(),
            effects: Vec::new(),
            surveyed_with: trained.state,
            followed: trained.state,
            trained,
            survey,
            retrainer,
            overview: Overview::default(),
            labels_changed: None,
            encoding: None,
            warning: None,
            has_stopped_paying: false,
        };
        session.deal()?;
        Ok(session)
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn labels(&self) -> &Labels {
        self.project.labels()
    }

    pub fn card(&self) -> Option<&Card> {
        self.card.as_ref()
    }

    pub fn threshold(&self) -> f32 {
        self.trained.classifier.threshold
    }

    pub fn is_retraining(&self) -> bool {
        self.surveyed_with != self.followed
    }

    /// The last survey's counts, with the decisions made since.
    pub fn counts(&self) -> Counts {
        let mut counts = self.survey.counts.clone();
        for effect in &self.effects {
            let decided = &mut counts.by_source[Source::Human as usize];
            *decided = decided.saturating_add_signed(effect.decided);
            counts.close_calls = counts.close_calls.saturating_add_signed(effect.close_calls);
            counts.expected_errors = counts.expected_errors.map(|errors| errors + effect.errors);
        }
        counts
    }

    pub fn recent_reviews(&self, limit: usize) -> Result<Vec<(jiff::Timestamp, bool)>> {
        self.project.recent_reviews(&self.reviewer, limit)
    }

    /// Labels or skips a post, and moves on if that settles the one on screen. If it cannot be stored, nothing changes.
    pub fn decide(&mut self, card: &Card, action: Action) -> Result<()> {
        let is_first = action != Action::Skip && self.project.standing_on(card.stored.seq)?.ruling().is_none();
        let desk = Desk { reviewer: &self.reviewer, classifier: card.classifier() };
        desk.record(&mut self.project, [Entry::new(card.stored.seq, action, card.reason)])?;
        self.follow()?;
        self.count(card, is_first.into());
        let recent = self.recent_reviews(RECENT_REVIEWS)?;
        let changed = recent.iter().filter(|review| review.1).count();
        self.has_stopped_paying =
            card.reason == Reason::CloseCall && recent.len() == RECENT_REVIEWS && 10 * changed < RECENT_REVIEWS;
        self.move_on_from(card.stored.seq)
    }

    /// Takes back the reviewer's last step, and shows its post again if it had only one. Returns what it held.
    pub fn undo(&mut self) -> Result<Vec<Verdict>> {
        let undone = Desk { reviewer: &self.reviewer, classifier: &self.trained.classifier }.undo(&mut self.project)?;
        self.follow()?;
        if let [verdict] = &undone[..] {
            let keeps_reason = verdict.reason.is_blind() || verdict.reason == Reason::Settlement;
            let card = self.open_card(verdict.post, if keeps_reason { verdict.reason } else { Reason::CloseCall })?;
            let is_unlabelled =
                verdict.action != Action::Skip && self.project.standing_on(verdict.post)?.ruling().is_none();
            self.count(&card, -isize::from(is_unlabelled));
            self.project.claim(self.pane, Some(unit(&card.stored)))?;
            self.card = Some(card);
            self.return_to(verdict.post);
        }
        Ok(undone)
    }

    pub fn redo(&mut self) -> Result<Vec<Verdict>> {
        let redone = Desk { reviewer: &self.reviewer, classifier: &self.trained.classifier }.redo(&mut self.project)?;
        self.follow()?;
        redone.first().map_or(Ok(()), |verdict| self.move_on_from(verdict.post))?;
        Ok(redone)
    }

    pub fn open_card(&self, post: Seq, reason: Reason) -> Result<Card> {
        let stored = self.project.sure_post(post)?;
        Card::new(&self.project, &self.trained, stored, 1, reason)
    }

    pub fn set_note(&mut self, post: Seq, note: &str) -> Result<()> {
        self.project.add_note(post, &self.reviewer, note)?;
        self.card.iter_mut().filter(|card| card.stored.seq == post).for_each(|card| card.note = note.into());
        Ok(())
    }

    pub fn set_threshold(&mut self, margin: f32) -> Result<()> {
        let options = Options { margin, ..self.project.options()? };
        self.project.set_options(&options)?;
        self.follow().map(drop)
    }

    /// Counts a post that has just got its first label (1), or lost its last (-1).
    fn count(&mut self, card: &Card, decided: isize) {
        let covered = if card.imported.is_none() { decided * card.covers as isize } else { 0 };
        let doubt = card.classifier().confidence(&card.prediction).map_or(0.0, |chance| 1.0 - f64::from(chance));
        let close_calls = if card.classifier().is_close(&card.prediction) { -covered } else { 0 };
        self.effects.push(Effect {
            row: self.followed.decision,
            decided,
            close_calls,
            errors: -doubt * covered as f64,
        });
    }

    fn claim(&mut self, group: Option<Group>) -> Result<bool> {
        self.claimed_at = Instant::now();
        self.project.claim(self.pane, group)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // A claim that stays runs out by itself.
        let _ = self.claim(None);
        self.project.checkpoint();
    }
}

fn unit(stored: &StoredPost) -> Group {
    Grouper::default().unit(&stored.post, stored.seq)
}
