//! One pass over all posts: the counts, and what to review in which order.

use std::collections::BTreeSet;

use anyhow::Result;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::agreement::Agreement;
use super::audit::{Audits, Measured, Unused};
use super::census::{Census, Digest};
use super::counts::Counts;
use super::forecast::{Doubts, Forecast};
use super::hints::{HintSource, HintTally};
use super::hunt::{self, Likeliest};
use super::margins::Margins;
use super::merge::{Merged, scan};
use super::order::{self, Candidate, Tier};
use super::team::{self, Opinions};
use super::train::{self, Trained};
use crate::encoder::Name;
use crate::label::{Label, Source};
use crate::measure::estimate::Estimate;
use crate::model::{Classifier, ModelName};
use crate::parallel::cores;
use crate::store::{Project, Seq, State};
use crate::text::duplicate::{Group, Grouper};

/// Raise the number when the fields of [`Survey`] change.
const KEPT_AS: &str = "survey 5";
/// How many candidates are kept for the next command, and rescored at once after a decision.
pub const HEAD: usize = 2000;
/// Nobody steps through more than this many entities.
const MOST_ENTITIES: usize = 1000;
/// Past this many points, every second point of the accuracy's history is dropped. No chart could show more.
const LONGEST_HISTORY: usize = 2000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Survey {
    pub model: ModelName,
    pub encoder: Option<String>,
    /// The options that matter to the model, in words.
    pub settings: Vec<String>,
    pub threshold: f32,
    pub examples: usize,
    pub counts: Counts,
    pub agreement: Agreement,
    pub hints: Vec<HintSource>,
    /// The first candidates, in the order of review.
    pub ranking: Vec<Candidate>,
    /// For each class, the queued posts that most likely have it.
    pub likeliest: Vec<Vec<Seq>>,
    /// Whether the ranking goes on to the end of the queue.
    pub complete: bool,
    /// The expected accuracy at earlier surveys and this one, by the number of posts that people had read then.
    pub history: Vec<(usize, Estimate)>,
    pub margins: Margins,
    pub entities: BTreeSet<String>,
    /// The label of each group in which some post has its label from a duplicate.
    pub covered: HashMap<Group, Label>,
    /// Every post's label, in import order. They are not kept, so only a survey that has just been taken has them.
    #[serde(skip)]
    pub merged: Vec<(Label, Source)>,
    /// Of the project when it was surveyed, and when the survey's model was made.
    pub state: State,
    pub model_state: State,
    pub edition_of_posts: i64,
}

impl Survey {
    /// Takes over an earlier survey's history, without the part that has been undone since, and adds its own figure.
    pub fn following(mut self, history: &[(usize, Estimate)]) -> Self {
        let read = self.counts.of(Source::Human) - self.counts.unread_decisions;
        self.history = history.iter().copied().filter(|&(then, _)| then < read).collect();
        if self.history.len() > LONGEST_HISTORY {
            self.history = self.history.into_iter().step_by(2).collect();
        }
        self.history.extend(self.counts.forecast.map(|forecast| (read, forecast.accuracy)));
        self
    }
}

/// The error of a survey that nobody wants any more.
#[derive(Debug)]
pub struct Cancelled;

impl std::fmt::Display for Cancelled {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("the survey was cancelled")
    }
}

/// The project's survey, made again first if anything has changed.
pub fn current(project: &mut Project) -> Result<Survey> {
    kept_current(project)?.map_or_else(|| Ok(with_model(project)?.0), Ok)
}

/// The same, and the model that it is of.
pub fn with_model(project: &mut Project) -> Result<(Survey, Trained)> {
    let trained = train::current(project)?;
    if let Some(survey) = kept_current(project)?.filter(|survey| survey.model_state == trained.state) {
        return Ok((survey, trained));
    }
    let earlier = kept(project, |_| true)?.unwrap_or_default();
    let survey = take(project, &trained, HEAD, cores(), || true)?.following(&earlier.history);
    keep(project, &survey)?;
    Ok((survey, trained))
}

pub fn keep(project: &Project, survey: &Survey) -> Result<()> {
    project.keep(KEPT_AS, survey.state, &postcard::to_vec(survey)?)
}

pub fn kept(project: &Project, is_usable: impl FnOnce(State) -> bool) -> Result<Option<Survey>> {
    Ok(project.kept(KEPT_AS, is_usable)?.and_then(|(_, bytes)| postcard::from_bytes(&bytes).ok()))
}

/// The kept survey, if nothing has changed since its model was made.
pub fn kept_current(project: &Project) -> Result<Option<Survey>> {
    let now = project.state()?;
    Ok(kept(project, |state| state == now)?.filter(|survey| survey.model_state == now))
}

/// Surveys the project as it is now, and ranks the first `length` candidates. Fails with [`Cancelled`] once it is no
/// longer wanted.
pub fn take(
    project: &mut Project,
    Trained { classifier, state: model_state, evidence }: &Trained,
    length: usize,
    threads: usize,
    is_wanted: impl Fn() -> bool + Sync,
) -> Result<Survey> {
    project.read(|project| {
        let mut census = Census::default();
        let classes = classifier.labels.classes();
        census.counts.by_label.resize(classes + 1, 0);
        // Reserved at once, because a hash map holds both its old and its new table while it grows.
        census.groups.reserve(project.count_posts()?);
        // A model that is older than a change of labels would misread the hints.
        let has_hints = project.sources_of_hints().next().is_some() && classifier.labels == *project.labels();
        let audits = has_hints.then(|| Audits::load(project)).transpose()?;
        let digest = |page: Vec<Merged>| {
            anyhow::ensure!(is_wanted(), Cancelled);
            let mut grouper = Grouper::default();
            let digest = |merged| Digest::of(merged, classifier, &mut grouper);
            let scores = |merged| (0..classes).map(move |class| hunt::score_if_open(merged, class));
            let unread = page.iter().filter(|merged| merged.source == Source::Human && !merged.is_read());
            let doubts =
                Vec::from_iter(unread.filter_map(|merged| Some((merged.given?.how, merged.doubt(classifier)))));
            let hints = audits.as_ref().map(|audits| HintTally::of_page(&page, classifier, audits)).unwrap_or_default();
            let entities = BTreeSet::from_iter(
                page.iter().map(|merged| &*merged.stored.post.entity).filter(|name| !name.is_empty()),
            );
            let entities = Vec::from_iter(entities.into_iter().map(String::from));
            Ok((
                Vec::from_iter(page.iter().map(digest)),
                Vec::from_iter(page.iter().flat_map(scores)),
                doubts,
                hints,
                entities,
            ))
        };
        let mut likeliest = vec![Likeliest::new(hunt::HEAD); classes];
        let mut unread_decisions = Vec::new();
        let mut hints = HintTally::default();
        let mut entities = BTreeSet::new();
        scan(project, classifier, threads, digest, |(page, scores, doubts, hints_of_page, entities_of_page)| {
            entities.extend(entities_of_page.into_iter().take(MOST_ENTITIES - entities.len()));
            hints.add(hints_of_page);
            unread_decisions.extend(doubts);
            for (post, scores) in page.iter().zip(scores.chunks(classes)) {
                let candidates = census.ranking.len();
                census.add(post);
                // The first of a group of duplicates stands for it.
                if census.ranking.len() > candidates {
                    likeliest.iter_mut().zip(scores).for_each(|(likeliest, &score)| likeliest.add(post.seq, score));
                }
            }
            Ok(())
        })?;
        let Census { mut counts, mut ranking, merged, margins, covered, groups } = census;
        drop(groups);
        let options = project.options()?;
        (counts.posts, counts.target) = (merged.len(), options.target);
        (counts.audit, counts.unused_audits) = (Measured::of(project)?, Unused::of(project)?);
        counts.unread_decisions = unread_decisions.len();
        let doubts = Doubts {
            queue: &ranking,
            unread_decisions: &unread_decisions,
            posts: counts.posts,
            examples: classifier.examples,
        };
        counts.forecast =
            evidence.filter(|_| counts.unread() > 0).map(|evidence| Forecast::new(&evidence, &doubts, options.target));

        let complete = ranking.len() <= length;
        if !complete {
            ranking.select_nth_unstable_by(length, Candidate::rank);
            ranking = ranking[..length].to_vec();
        }
        ranking.sort_unstable_by(Candidate::rank);
        order::spread(project, &mut ranking)?;
        let Classifier { name: model, threshold, examples, .. } = *classifier;
        let agreement = Agreement::new(&Opinions::new(&team::contested(project)?), project.labels());
        Ok(Survey {
            model,
            encoder: classifier.encoder.as_deref().map(|name| Name::new(name).place.into()),
            settings: options.in_words(),
            threshold,
            examples,
            counts,
            agreement,
            hints: hints.sources(&classifier.labels),
            ranking,
            likeliest: likeliest.into_iter().map(Likeliest::into_posts).collect(),
            complete,
            history: Vec::new(),
            margins,
            entities,
            covered,
            merged,
            state: project.state()?,
            model_state: *model_state,
            edition_of_posts: project.edition_of_posts()?,
        })
    })
}

/// The first `limit` candidates in the order of review, up to and with the tier `last`, and their model.
pub fn queue(project: &mut Project, last: Tier, limit: usize) -> Result<(Vec<Candidate>, Classifier)> {
    let (mut survey, trained) = with_model(project)?;
    let has_enough = survey.complete || limit <= HEAD || survey.ranking.iter().any(|candidate| candidate.tier > last);
    if !has_enough {
        survey = take(project, &trained, limit, cores(), || true)?;
    }
    Ok((
        survey.ranking.into_iter().take_while(|candidate| candidate.tier <= last).take(limit).collect(),
        trained.classifier,
    ))
}
