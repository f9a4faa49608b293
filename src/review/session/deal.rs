//! Which post comes next.

use anyhow::Result;
use foldhash::HashSet;

use super::{Card, Session, unit};
use crate::review::audit;
use crate::review::order::Tier;
use crate::review::team::Opinions;
use crate::store::{Action, Project, Reason, Seq, Verdict};

#[derive(Clone, Debug)]
pub enum Mode {
    /// The queue in its order of review, up to and with a tier.
    Queue(Tier),
    /// These posts in this order, with nothing shown that the model or others have said.
    Blind(Reason, Vec<Seq>),
}

impl Default for Mode {
    fn default() -> Self {
        Mode::Queue(Tier::CloseCall)
    }
}

impl Mode {
    pub fn audit(project: &mut Project, size: usize, seed: Option<u64>) -> Result<Mode> {
        Ok(Mode::Blind(Reason::Audit, audit::resume_or_draw(project, size, seed)?))
    }

    pub fn second_opinion(project: &Project, reviewer: &str) -> Result<Mode> {
        Ok(Mode::Blind(Reason::SecondOpinion, Opinions::new(&project.standings()?).awaiting(reviewer)))
    }
}

impl Session {
    pub fn mode(&self) -> &Mode {
        &self.mode
    }

    /// In a blind mode: how many of its posts come before the one on screen, and how many it has.
    pub fn blind_progress(&self) -> Option<(usize, usize)> {
        let Mode::Blind(_, posts) = &self.mode else { return None };
        Some((self.passed, posts.len()))
    }

    pub fn start_audit(&mut self, size: usize) -> Result<()> {
        (self.mode, self.passed) = (Mode::audit(&mut self.project, size, None)?, 0);
        self.deal()
    }

    /// In a blind mode, goes back to `post` if it has been passed.
    pub(super) fn return_to(&mut self, post: Seq) {
        if let Mode::Blind(_, posts) = &self.mode {
            self.passed = posts[..self.passed].iter().position(|&other| other == post).unwrap_or(self.passed);
        }
    }

    /// Goes on: from a blind mode to the close calls, from them to the skipped
    /// ones, and from those past the threshold.
    pub fn go_on(&mut self) -> Result<()> {
        self.mode = match self.mode {
            Mode::Blind(..) => Mode::default(),
            Mode::Queue(_) if self.counts().close_calls > 0 => Mode::Queue(Tier::SkippedCloseCall),
            Mode::Queue(_) => Mode::Queue(Tier::Confident),
        };
        self.set_aside.retain(|_, (_, action)| *action != Action::Skip);
        self.head = self.survey.ranking.clone();
        self.deal()
    }

    /// Deals again if a decision on `post` has settled the one on screen.
    pub(super) fn move_on_from(&mut self, post: Seq) -> Result<()> {
        let is_open = |card: &Card| {
            card.stored.seq != post && (card.reason.is_blind() || !self.set_aside.contains_key(&unit(&card.stored)))
        };
        if self.card.as_ref().is_some_and(is_open) { Ok(()) } else { self.deal() }
    }

    /// Shows the first post that is still open, and that no other pane has.
    pub(super) fn deal(&mut self) -> Result<()> {
        let (reason, offers): (_, Vec<_>) = match &self.mode {
            Mode::Blind(reason, posts) => (*reason, posts[self.passed..].iter().map(|&post| (post, 1)).collect()),
            Mode::Queue(last) => {
                let done = HashSet::from_iter(self.set_aside.values().map(|&(post, _)| post));
                let open = self
                    .head
                    .iter()
                    .filter(|candidate| candidate.tier <= *last)
                    .filter(|candidate| !done.contains(&candidate.seq));
                (Reason::CloseCall, open.map(|candidate| (candidate.seq, candidate.covers as usize)).collect())
            }
        };
        self.card = None;
        for (post, covers) in offers {
            if self.is_open(post, reason)?
                && let Some(stored) = self.project.post(post)?
                && (reason != Reason::CloseCall || !self.set_aside.contains_key(&unit(&stored)))
                && self.claim(Some(unit(&stored)))?
                // Another pane may have decided it and let it go since the first look.
                && self.is_open(post, reason)?
            {
                self.card = Some(Card::new(&self.project, &self.trained, stored, covers, reason)?);
                return Ok(());
            }
            self.passed += usize::from(reason.is_blind());
        }
        self.claim(None).map(drop)
    }

    fn is_open(&self, post: Seq, reason: Reason) -> Result<bool> {
        let closes = |verdict: &Verdict| match reason {
            Reason::SecondOpinion => {
                verdict.author.person() == (&self.reviewer, "")
                    && (verdict.action != Action::Skip || verdict.reason == reason)
            }
            Reason::Audit => verdict.action != Action::Skip || verdict.reason == reason,
            _ => verdict.action != Action::Skip,
        };
        Ok(!self.project.standing_on(post)?.verdicts.iter().any(closes))
    }
}
