//! Opens a session, and keeps it up with the log and with its own background work.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::mode::Mode;
use super::retrainer::{News, Retrainer};
use super::snapshot::Snapshot;
use super::state::Session;
use super::tail::Tail;
use crate::review::hunt;
use crate::store::{CLAIM_SECONDS, Project, Reason};

/// A key press waits no longer than this for another writer.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

impl Session {
    pub fn open(mut project: Project, reviewer: &str, mode: Mode) -> Result<Session> {
        let snapshot = Snapshot::load(&mut project)?;
        let tail = Tail::read(&mut project, &snapshot.survey, &snapshot.trained.classifier, &Tail::default())?;
        let retrainer = Retrainer::start(&project, &snapshot);
        if tail.state != snapshot.trained.state {
            retrainer.retrain(tail.state);
        }
        project.set_busy_timeout(BUSY_TIMEOUT)?;
        let mut session = Session {
            project,
            reviewer: reviewer.into(),
            snapshot,
            tail,
            mode,
            dealt: None,
            pane: fastrand::i64(..),
            claimed_at: Instant::now(),
            retrainer,
            suspects: Default::default(),
            encoding: None,
            encoded_at: None,
            download: None,
            warning: None,
        };
        session.encode()?;
        session.deal()?;
        Ok(session)
    }

    /// Takes in what other processes and the background have done, without waiting. Returns whether there was any.
    pub fn refresh(&mut self) -> Result<bool> {
        let mut refreshed = self.follow()?;
        while let Some(news) = self.retrainer.news() {
            refreshed = true;
            // Work from before a change to the codebook is of no use, and may have failed for it.
            let pane = self.pane;
            self.follow()?;
            if self.pane == pane {
                self.take_in(news?)?;
            }
        }
        let claim_is_due = self.claimed_at.elapsed().as_secs() > CLAIM_SECONDS / 4;
        if refreshed || claim_is_due {
            self.keep_dealt(claim_is_due)?;
        }
        Ok(refreshed || claim_is_due)
    }

    fn take_in(&mut self, news: News) -> Result<()> {
        let posts = self.edition_of_posts();
        match news {
            News::Snapshot(snapshot) => {
                if snapshot.survey.edition_of_posts != posts {
                    self.forget_suspects();
                }
                self.snapshot = snapshot;
                self.tail.forget_changes();
                self.read_tail()?;
                self.encode_if_due()?;
            }
            News::Downloading(megabytes) => self.download = Some(megabytes),
            News::Obtained => self.download = None,
            News::Encoded(done, all) => self.encoding = (done < all).then_some((done, all)),
            News::NoEncoder(error) => {
                (self.encoding, self.download) = (None, None);
                self.warning = Some(format!("{error:#}"));
            }
        }
        Ok(())
    }

    /// Reads the log's new rows, whoever wrote them. Returns whether anything had changed.
    pub fn follow(&mut self) -> Result<bool> {
        let has_changed = self.project.state()? != self.tail.state;
        if has_changed {
            let own = self.project.question();
            if !own.is_first() && self.project.questions()?.iter().all(|question| question.key != own.key) {
                let warning = format!("The adding of the question {} has been undone", own.name);
                self.let_go()?;
                *self = self.clerk().open_next_question(&self.project)?;
                self.warning = Some(warning);
            }
            self.read_tail()?;
        }
        Ok(has_changed)
    }

    /// Leaves the post on screen to other sessions, such as the one that is to replace this one.
    pub fn let_go(&mut self) -> Result<()> {
        self.project.claim(self.pane, None).map(drop)
    }

    /// Starts again with the codebook as it is now, at the same post.
    fn reopen(&mut self) -> Result<()> {
        let (project, dealt) = (self.project.opener()()?, self.dealt);
        let mode = match self.mode.clone() {
            Mode::Hunt(class) => {
                let name = &self.snapshot.trained.classifier.labels.names()[class];
                hunt::class_of(&project, name).map_or(Mode::default(), Mode::Hunt)
            }
            Mode::Blind { reason: Reason::Audit, .. } if project.audits()?.is_empty() => Mode::default(),
            mode => mode,
        };
        self.let_go()?;
        *self = Session::open(project, &self.reviewer, mode)?;
        dealt.map_or(Ok(()), |dealt| self.return_to(dealt))
    }

    fn read_tail(&mut self) -> Result<()> {
        let Snapshot { trained, survey, .. } = &self.snapshot;
        let tail = self.project.read(|project| {
            if project.state()?.edition != self.tail.state.edition {
                project.reload()?;
            }
            let has_its_labels = *project.labels() == trained.classifier.labels;
            has_its_labels.then(|| Tail::read(project, survey, &trained.classifier, &self.tail)).transpose()
        })?;
        let Some(tail) = tail else { return self.reopen() };
        if tail.state != self.tail.state {
            self.retrainer.retrain(tail.state);
        }
        self.tail = tail;
        Ok(())
    }
}
