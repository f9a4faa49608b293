//! Keeps a session up with the log, and with its own background work.

use anyhow::Result;

use super::retrainer::News;
use super::{Session, unit};
use crate::label::Source;
use crate::store::CLAIM_SECONDS;

/// Of a larger step, the pane follows only this many rows; the next survey has the rest.
const MOST_FOLLOWED: usize = 2000;

impl Session {
    /// Takes in what other panes and the background have done, without waiting. Returns whether there was any.
    pub fn refresh(&mut self) -> Result<bool> {
        let mut refreshed = self.follow()?;
        while let Some(news) = self.retrainer.news()? {
            refreshed = true;
            self.take_in(news);
        }
        let claim_is_due = self.claimed_at.elapsed().as_secs() > CLAIM_SECONDS / 4;
        match &self.card {
            None if refreshed || claim_is_due => self.deal()?,
            Some(card) if claim_is_due => self.claim(Some(unit(&card.stored))).map(drop)?,
            _ => {}
        }
        Ok(refreshed || claim_is_due)
    }

    fn take_in(&mut self, news: News) {
        match news {
            News::Fitted { trained, head } => {
                self.retrainer.survey(trained.clone());
                (self.trained, self.head) = (trained, head);
            }
            News::Surveyed { survey, model_state } => {
                self.effects.retain(|effect| effect.row > survey.state.decision);
                if model_state == self.trained.state || self.card.is_none() {
                    self.head = survey.ranking.clone();
                }
                if model_state != self.surveyed_with && !self.survey.glances.is_empty() {
                    let pairs = self.survey.glances.iter().zip(&survey.glances);
                    self.labels_changed =
                        Some(pairs.filter(|(old, new)| new.source == Source::Model && old.label != new.label).count());
                }
                self.overview.follow(&survey);
                (self.survey, self.surveyed_with) = (*survey, model_state);
            }
            News::Encoded(done, all) => self.encoding = (done < all).then_some((done, all)),
            News::NoEncoder(error) => (self.encoding, self.warning) = (None, Some(format!("{error:#}"))),
            News::Indexed(index) => self.overview.index = Some(index),
            News::Suspects(posts) => self.overview.suspects = Some(posts),
        }
    }

    /// Reads the log's new rows, whoever wrote them, and retrains if anything has changed.
    pub(super) fn follow(&mut self) -> Result<bool> {
        let state = self.project.state()?;
        if state == self.followed {
            return Ok(false);
        }
        for post in self.project.posts_decided_since(self.followed.decision, MOST_FOLLOWED)? {
            let Some(stored) = self.project.post(post)? else { continue };
            match self.project.standing_on(post)?.verdicts.last() {
                None => self.set_aside.remove(&unit(&stored)),
                Some(verdict) => self.set_aside.insert(unit(&stored), (post, verdict.action)),
            };
        }
        self.followed = state;
        self.retrainer.fit(self.survey.ranking.clone());
        Ok(true)
    }
}
