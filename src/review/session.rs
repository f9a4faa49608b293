//! One reviewer at work: the post before them, what comes next, and retraining behind both.

use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;

use super::decide::Desk;
use super::order::{Candidate, Tier};
use super::retrainer::{News, Retrainer};
use super::survey::{self, Counts, Survey};
use super::train::{self, Trained};
use crate::label::{Label, Labels, Source};
use crate::model::{Classifier, Term};
use crate::post::Prediction;
use crate::store::{Action, Project, Reason, Seq, StoredPost};
use crate::text::duplicate::{Group, Grouper};

/// A post as it is shown. Retraining never changes it.
#[derive(Clone)]
pub struct Card {
    pub stored: StoredPost,
    pub covers: usize,
    pub prediction: Prediction,
    pub terms: Vec<Term>,
    pub reason: Reason,
    trained: Arc<Trained>,
}

impl Card {
    pub fn classifier(&self) -> &Classifier {
        &self.trained.classifier
    }

    /// What is set aside with it: its group, or itself where it has none.
    fn unit(&self) -> Group {
        unit(&self.stored)
    }
}

fn unit(stored: &StoredPost) -> Group {
    Grouper::default().group(&stored.post.entity, &stored.post.text).unwrap_or(stored.seq as Group)
}

/// What a decision did to the counts, which the survey will catch up with.
#[derive(Clone, Copy, Default)]
struct Effect {
    decided: isize,
    close_calls: isize,
    errors: f64,
}

pub struct Session {
    project: Project,
    reviewer: String,
    trained: Arc<Trained>,
    survey: Survey,
    /// The state of the project that the survey's model was made from.
    surveyed_with: crate::store::State,
    head: Vec<Candidate>,
    card: Option<Card>,
    /// Labelled or skipped here, and so not to be offered again: the post, and how many it covered.
    set_aside: HashMap<Group, (Seq, usize, Action)>,
    /// By the row of the log that caused each.
    effects: Vec<(i64, Effect)>,
    last_tier: Tier,
    retrainer: Retrainer,
    asked_for: crate::store::State,
    /// How many merged labels the last retraining changed.
    pub labels_changed: Option<usize>,
}

impl Session {
    pub fn open(mut project: Project, reviewer: &str) -> Result<Session> {
        let survey = survey::current(&mut project)?;
        let trained = Arc::new(train::current(&mut project)?);
        let retrainer = Retrainer::start(&project)?;
        retrainer.survey(trained.clone());
        let mut session = Session {
            project,
            reviewer: reviewer.into(),
            head: survey.ranking.clone(),
            asked_for: trained.state,
            surveyed_with: trained.state,
            trained,
            survey,
            card: None,
            set_aside: HashMap::default(),
            effects: Vec::new(),
            last_tier: Tier::CloseCall,
            retrainer,
            labels_changed: None,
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

    pub fn is_retraining(&self) -> bool {
        self.surveyed_with < self.asked_for
    }

    /// The last survey's counts, with the decisions made since.
    pub fn counts(&self) -> Counts {
        let mut counts = self.survey.counts.clone();
        for (_, effect) in &self.effects {
            let decided = &mut counts.by_source[Source::Human as usize];
            *decided = decided.saturating_add_signed(effect.decided);
            counts.close_calls = counts.close_calls.saturating_add_signed(effect.close_calls);
            counts.expected_errors = counts.expected_errors.map(|errors| errors + effect.errors);
        }
        counts
    }

    /// Labels or skips the post on screen and moves on. If that cannot be stored, nothing changes.
    pub fn decide(&mut self, action: Action) -> Result<()> {
        let Some(card) = self.card.clone() else { return Ok(()) };
        let desk = Desk { reviewer: &self.reviewer, classifier: card.classifier() };
        desk.record(&mut self.project, card.reason, [(&card.stored, action)])?;
        self.set_aside.insert(card.unit(), (card.stored.seq, card.covers, action));
        self.note(&card, if action == Action::Skip { 0 } else { 1 })?;
        self.deal()
    }

    /// Takes back the reviewer's last step and shows its post again. Returns what the step held.
    pub fn undo(&mut self) -> Result<Vec<(StoredPost, Option<Label>)>> {
        let desk = Desk { reviewer: &self.reviewer, classifier: &self.trained.classifier };
        let undone = desk.undo(&mut self.project, Reason::CloseCall)?;
        let mut covers = 1;
        for (stored, _) in &undone {
            covers = self.set_aside.remove(&unit(stored)).map_or(1, |(_, covers, _)| covers);
        }
        if let [(stored, standing)] = &undone[..] {
            let card = self.card_for(stored.clone(), covers);
            self.note(&card, if standing.label.is_some() { -1 } else { 0 })?;
            self.card = Some(card);
        } else if !undone.is_empty() {
            self.retrain()?;
        }
        Ok(undone.into_iter().map(|(stored, standing)| (stored, standing.label)).collect())
    }

    /// Goes on to the skipped close calls or, if there are none, past the threshold.
    pub fn go_on(&mut self) -> Result<()> {
        self.last_tier = if self.counts().close_calls > 0 { Tier::SkippedCloseCall } else { Tier::Confident };
        self.set_aside.retain(|_, (_, _, action)| *action != Action::Skip);
        self.head = self.survey.ranking.clone();
        self.deal()
    }

    /// Takes in what retraining has finished, without waiting. Returns whether there was any.
    pub fn refresh(&mut self) -> Result<bool> {
        let mut refreshed = false;
        while let Some(news) = self.retrainer.news()? {
            refreshed = true;
            match news {
                News::Fitted { trained, head } => {
                    self.retrainer.survey(trained.clone());
                    (self.trained, self.head) = (trained, head);
                }
                News::Surveyed { survey, model_state, labels_changed } => {
                    self.effects.retain(|&(row, _)| row > survey.state.decision);
                    if model_state == self.trained.state || self.card.is_none() {
                        self.head = survey.ranking.clone();
                    }
                    (self.survey, self.surveyed_with, self.labels_changed) = (survey, model_state, labels_changed);
                }
            }
        }
        if refreshed && self.card.is_none() {
            self.deal()?;
        }
        Ok(refreshed)
    }

    /// Counts a decision on `card` (1), a skip (0) or an undo (-1), and retrains.
    fn note(&mut self, card: &Card, decided: isize) -> Result<()> {
        let covered = decided * card.covers as isize;
        let doubt = card.classifier().confidence(&card.prediction).map_or(0.0, |chance| 1.0 - f64::from(chance));
        let close_calls = if card.classifier().is_close(&card.prediction) { -covered } else { 0 };
        self.retrain()?;
        self.effects.push((self.asked_for.decision, Effect { decided, close_calls, errors: -doubt * covered as f64 }));
        Ok(())
    }

    fn retrain(&mut self) -> Result<()> {
        self.asked_for = self.project.state()?;
        self.retrainer.fit(self.survey.ranking.clone());
        Ok(())
    }

    /// Shows the first candidate that is still open.
    fn deal(&mut self) -> Result<()> {
        self.card = None;
        let seen = foldhash::HashSet::from_iter(self.set_aside.values().map(|&(seq, ..)| seq));
        for candidate in self.head.iter().take_while(|candidate| candidate.tier <= self.last_tier) {
            if !seen.contains(&candidate.seq)
                && self.project.human_label(candidate.seq)?.is_none()
                && let Some(stored) = self.project.post(candidate.seq)?
                && !self.set_aside.contains_key(&unit(&stored))
            {
                self.card = Some(self.card_for(stored, candidate.covers as usize));
                break;
            }
        }
        Ok(())
    }

    fn card_for(&self, stored: StoredPost, covers: usize) -> Card {
        let classifier = &self.trained.classifier;
        let prediction = classifier.predictor()(&stored.post);
        let reason = if classifier.is_close(&prediction) { Reason::CloseCall } else { Reason::Browse };
        Card {
            terms: classifier.explain(&stored.post),
            stored,
            covers,
            prediction,
            reason,
            trained: self.trained.clone(),
        }
    }
}
