//! Which posts a session offers.

use anyhow::Result;
use foldhash::HashSet;

use crate::review::audit;
use crate::review::order::Tier;
use crate::review::team::Opinions;
use crate::store::{Project, Reason, Seq};

#[derive(Clone, Debug)]
pub enum Mode {
    /// The queue in its order of review, up to and with the tier `last`. A post that is skipped at a step after
    /// `since` waits until the reviewer goes on.
    Queue { last: Tier, since: i64 },
    /// The queued posts that most likely have this class.
    Hunt(usize),
    /// These posts in this order, with nothing shown that the model or others have said. The first `passed` are done.
    Blind { reason: Reason, posts: Vec<Seq>, passed: usize },
}

impl Default for Mode {
    fn default() -> Self {
        Mode::Queue { last: Tier::CloseCall, since: 0 }
    }
}

impl Mode {
    pub fn audit(project: &mut Project, size: usize, seed: Option<u64>) -> Result<Mode> {
        let open = audit::resume_or_draw(project, size, seed)?;
        let drawn = project.audits()?.into_iter().take(1).flat_map(|latest| latest.drawn).map(|drawn| drawn.post);
        let is_open = HashSet::from_iter(&open);
        let answered = Vec::from_iter(drawn.filter(|post| !is_open.contains(post)));
        Ok(Mode::Blind { reason: Reason::Audit, passed: answered.len(), posts: [answered, open].concat() })
    }

    pub fn second_opinion(project: &Project, reviewer: &str) -> Result<Mode> {
        let posts = Opinions::new(&project.standings()?).awaiting(reviewer);
        Ok(Mode::Blind { reason: Reason::SecondOpinion, posts, passed: 0 })
    }
}
