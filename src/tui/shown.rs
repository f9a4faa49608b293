//! What has been drawn, and since when. A key acts on what its reviewer could see when they pressed it.

use std::time::Instant;

use crate::review::session::Card;
use crate::store::Seq;

/// What a deciding key would be about.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    /// A post, with this text.
    Post(Seq, String),
    /// A question on the bottom line.
    Confirmation,
    Nothing,
}

pub struct Shown {
    subject: Subject,
    since: Instant,
    /// A new subject counts as unseen until then.
    held_until: Instant,
    /// The post's card for each prediction that has been shown for it, with the time when that was first drawn.
    cards: Vec<(Instant, Card)>,
}

impl Default for Shown {
    fn default() -> Self {
        Shown { subject: Subject::Nothing, since: Instant::now(), held_until: Instant::now(), cards: Vec::new() }
    }
}

impl Shown {
    /// To be called with each frame.
    pub fn follow(&mut self, subject: Subject, card: Option<&Card>) {
        let now = Instant::now();
        if subject != self.subject {
            (self.subject, self.since) = (subject, self.held_until.max(now));
            self.cards.clear();
        }
        match (card, self.cards.last_mut()) {
            (None, _) => {}
            (Some(card), Some((_, last))) if last.prediction == card.prediction => *last = card.clone(),
            (Some(card), _) => self.cards.push((now, card.clone())),
        }
    }

    pub fn hold_next_until(&mut self, time: Instant) {
        self.held_until = self.held_until.max(time);
    }

    pub fn was_seen_at(&self, time: Instant) -> bool {
        time >= self.since
    }

    /// The card that was on screen at `time`, or this post's first card if `time` is earlier.
    pub fn card_at(&self, time: Instant) -> Option<&Card> {
        self.cards.iter().rfind(|(since, _)| *since <= time).or(self.cards.first()).map(|(_, card)| card)
    }
}
