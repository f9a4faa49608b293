//! Which post comes next.

use std::time::Instant;

use anyhow::Result;

use super::card::Dealt;
use super::mode::Mode;
use super::snapshot::Snapshot;
use super::state::Session;
use crate::review::hunt;
use crate::review::order::{Candidate, Tier};
use crate::store::{Action, Reason, Seq, Verdict};
use crate::text::duplicate::{Group, Grouper};

impl Session {
    pub fn set_mode(&mut self, mode: Mode) -> Result<()> {
        self.mode = mode;
        self.deal()
    }

    /// Goes on: from a blind mode or a hunt to the close calls, from them to the skipped ones, and from those past the threshold.
    pub fn go_on(&mut self) -> Result<()> {
        let since = self.project.last_step_of_all()?;
        self.mode = match self.mode {
            Mode::Blind { .. } | Mode::Hunt(_) => Mode::default(),
            Mode::Queue { .. } if self.counts().close_calls > 0 => Mode::Queue { last: Tier::SkippedCloseCall, since },
            Mode::Queue { .. } => Mode::Queue { last: Tier::Confident, since },
        };
        self.deal()
    }

    /// Shows a post again. In a blind mode that goes back to it, if it has been passed.
    pub(super) fn return_to(&mut self, dealt: Dealt) -> Result<()> {
        if let Mode::Blind { posts, passed, .. } = &mut self.mode {
            *passed = posts[..*passed].iter().position(|&post| post == dealt.post).unwrap_or(*passed);
        }
        self.dealt = Some(dealt);
        self.claim(self.group_of(dealt.post)?).map(drop)
    }

    /// Deals if nothing is on screen, or if its post has been taken out of the project.
    pub(super) fn keep_dealt(&mut self, renews_claim: bool) -> Result<()> {
        let Some(dealt) = self.dealt else { return self.deal() };
        match self.group_of(dealt.post)? {
            None => {
                self.warning = Some("The post that was on screen has been taken out of the project".into());
                self.deal()
            }
            group if renews_claim => self.claim(group).map(drop),
            _ => Ok(()),
        }
    }

    /// Deals again if a decision on `posts` has settled the one on screen.
    pub(super) fn move_on_from(&mut self, posts: &[Seq]) -> Result<()> {
        let Some(dealt) = self.dealt.filter(|dealt| !posts.contains(&dealt.post)) else { return self.deal() };
        let is_covered = self.group_of(dealt.post)?.is_none_or(|group| self.is_set_aside(group));
        if is_covered { self.deal() } else { Ok(()) }
    }

    /// Shows the first post that is still open, and that no other pane has.
    pub(super) fn deal(&mut self) -> Result<()> {
        self.dealt = None;
        for offer in self.offers()? {
            if self.is_open(offer)?
                && let Some(group) = self.group_of(offer.post)?
                && !self.is_set_aside(group)
                && self.claim(Some(group))?
                // Another pane may have decided it and let it go since the first look.
                && self.is_open(offer)?
            {
                self.dealt = Some(offer);
                return Ok(());
            }
            self.pass_over(offer)?;
        }
        self.claim(None).map(drop)
    }

    /// In a blind mode, counts the post as done. If another pane holds it unanswered, moves it to the end instead.
    fn pass_over(&mut self, offer: Dealt) -> Result<()> {
        let is_blind = matches!(self.mode, Mode::Blind { .. });
        let is_held = is_blind && self.is_open(offer)? && self.group_of(offer.post)?.is_some();
        match &mut self.mode {
            Mode::Blind { posts, passed, .. } if is_held => posts[*passed..].rotate_left(1),
            Mode::Blind { passed, .. } => *passed += 1,
            Mode::Queue { .. } | Mode::Hunt(_) => {}
        }
        Ok(())
    }

    fn offers(&self) -> Result<Vec<Dealt>> {
        Ok(match &self.mode {
            Mode::Hunt(class) => {
                let Snapshot { trained, survey, .. } = &self.snapshot;
                let posts = hunt::reorder(&self.project, &trained.classifier, *class, &survey.likeliest[*class])?;
                posts.into_iter().map(|post| Dealt { post, reason: Reason::Hunt }).collect()
            }
            Mode::Blind { reason, posts, passed } => {
                posts[*passed..].iter().map(|&post| Dealt { post, reason: *reason }).collect()
            }
            Mode::Queue { last, since } => {
                let offer = |candidate: &Candidate| Dealt {
                    post: candidate.seq,
                    reason: if candidate.tier < Tier::Confident { Reason::CloseCall } else { Reason::Confident },
                };
                let is_due = |candidate: &&Candidate| candidate.tier <= *last && candidate.skipped <= *since;
                self.snapshot.head.iter().filter(is_due).map(offer).collect()
            }
        })
    }

    /// In a blind mode each post needs its own answer, whatever its duplicates have had.
    fn is_set_aside(&self, group: Group) -> bool {
        match self.mode {
            Mode::Queue { since, .. } => self.tail.sets_aside(group, since),
            Mode::Hunt(_) => self.tail.sets_aside(group, 0),
            Mode::Blind { .. } => false,
        }
    }

    fn is_open(&self, Dealt { post, reason }: Dealt) -> Result<bool> {
        let standing = self.project.standing_on(post)?;
        if reason == Reason::Audit {
            return Ok(standing.reading().is_none() && standing.verdicts.iter().all(|verdict| verdict.reason != reason));
        }
        let is_answer =
            |verdict: &Verdict| verdict.action != Action::Skip || reason.is_blind() && verdict.reason == reason;
        let counts =
            |verdict: &&Verdict| reason != Reason::SecondOpinion || verdict.author.person() == (&self.reviewer, "");
        Ok(!standing.verdicts.iter().filter(counts).any(is_answer))
    }

    /// None if the post has been taken out of the project.
    fn group_of(&self, post: Seq) -> Result<Option<Group>> {
        let stored = self.project.post(post)?.filter(|stored| !stored.background);
        Ok(stored.map(|stored| Grouper::default().unit(&stored.post, post)))
    }

    fn claim(&mut self, group: Option<Group>) -> Result<bool> {
        self.claimed_at = Instant::now();
        self.project.claim(self.pane, group)
    }
}
