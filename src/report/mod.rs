//! How the entities are doing, whether that is changing, and why.

mod crossing;
mod timeline;
mod topics;

use std::collections::BTreeMap;

use anyhow::Result;
pub use crossing::Crossing;
pub use timeline::{Period, Timeline};
pub use topics::Topic;

use self::timeline::Clock;
use self::topics::Sample;
use crate::label::{Label, Labels};
use crate::measure::shares::{Answer, Estimate, Population};
use crate::numbers::add_up;
use crate::parallel::cores;
use crate::review::audit::Findings;
use crate::review::merge::{Merged, scan};
use crate::review::survey::{self, Survey};
use crate::review::train::Trained;
use crate::store::{Project, Scope};

pub struct Report {
    /// The name of the question, unless it is the first.
    pub question: Option<String>,
    pub labels: Labels,
    pub overall: Shares,
    /// The largest first. Empty if no post names an entity.
    pub entities: Vec<(String, Shares)>,
    /// Posts that the audit was not drawn from. The shares leave them out.
    pub outside_audit: usize,
    pub timeline: Option<Timeline>,
    /// For each class, the most urgent first.
    pub topics: Vec<Vec<Topic>>,
    pub crossings: Vec<Crossing>,
    pub survey: Survey,
}

pub struct Shares {
    pub posts: usize,
    pub of_class: Vec<Estimate>,
    pub net_polarity: Option<Estimate>,
}

impl Shares {
    fn new(population: &Population, posts: usize, labels: &Labels, has_intervals: bool) -> Self {
        let claimed =
            |figure: Estimate| if has_intervals { figure } else { Estimate { low: None, high: None, ..figure } };
        Shares {
            posts,
            of_class: (0..labels.classes()).map(|class| claimed(population.share(class))).collect(),
            net_polarity: labels.is_polarity().then(|| claimed(population.net_polarity())),
        }
    }
}

impl Report {
    pub fn new(project: &mut Project) -> Result<Report> {
        let (survey, Trained { classifier, .. }) = survey::with_model(project)?;
        let labels = project.labels().clone();
        // With every post labelled the shares are exact, and need no audit.
        let findings = Findings::best(project)?.filter(|_| survey.counts.queued() > 0);
        let scope = project.scope().clone();
        let mut entities = findings.as_ref().map(|findings| audited(findings, &labels, &scope)).unwrap_or_default();
        let mut sizes = BTreeMap::<String, usize>::new();
        let (mut clock, mut sample, mut outside_audit) = (Clock::default(), Sample::new(survey.counts.posts), 0);
        scan(project, &classifier, cores(), Ok, |page: Vec<Merged>| {
            for merged in page {
                let (chances, seq) = (merged.chances(&classifier), merged.stored.seq);
                let (entity, is_a_persons) = (&merged.stored.post.entity, merged.source.is_a_persons());
                let audit = findings.as_ref().map(|findings| &findings.audit);
                let is_known = is_a_persons && audit.is_none_or(|audit| audit.labelled.binary_search(&seq).is_ok());
                // An audit has the predictions for its queue already, frozen at the draw.
                if is_known || audit.is_none() {
                    let population =
                        entities.entry(entity.to_string()).or_insert_with(|| Population::new(labels.classes()));
                    add_up(if is_known { &mut population.known } else { &mut population.predicted }, &chances);
                }
                if is_known || audit.is_none_or(|audit| audit.covers(seq) && scope.calls_for(seq)) {
                    *sizes.entry(entity.to_string()).or_default() += 1;
                } else {
                    outside_audit += 1;
                }
                let time = clock.add(&merged.stored.post.time, &chances);
                sample.add(merged, time);
            }
            Ok(())
        })?;

        let mut all = Population::new(labels.classes());
        for entity in entities.values() {
            add_up(&mut all.known, &entity.known);
            add_up(&mut all.predicted, &entity.predicted);
            entity.audit.iter().for_each(|answers| all.audit.get_or_insert_default().extend_from_slice(answers));
        }
        let has_intervals = findings.is_some() || survey.counts.queued() == 0;
        let shares = |population: &Population, posts| Shares::new(population, posts, &labels, has_intervals);
        let has_entities = entities.keys().any(|name| !name.is_empty());
        let mut entities = Vec::from_iter(
            entities
                .into_iter()
                .filter(|_| has_entities)
                .filter_map(|(name, entity)| Some((name.clone(), shares(&entity, *sizes.get(&name)?)))),
        );
        entities.sort_by_key(|(_, shares)| std::cmp::Reverse(shares.posts));
        let (overall, topics) = (shares(&all, sizes.values().sum()), sample.topics(&labels));
        Ok(Report {
            question: Some(project.question())
                .filter(|question| !question.is_first())
                .map(|question| question.name.clone()),
            labels,
            overall,
            entities,
            outside_audit,
            timeline: clock.timeline(),
            topics,
            crossings: crossing::crossings(project)?,
            survey,
        })
    }
}

/// Each entity's queue as the audit froze it, with its part of the sample. A post that the question no longer applies
/// to counts as irrelevant, which makes the shares those of the posts that are left.
fn audited(Findings { audit, truths }: &Findings, labels: &Labels, scope: &Scope) -> BTreeMap<String, Population> {
    let population = |predicted: &Vec<f64>| Population {
        predicted: predicted.clone(),
        audit: Some(Vec::new()),
        ..Population::new(labels.classes())
    };
    let mut entities =
        BTreeMap::from_iter(audit.predicted.iter().map(|(name, predicted)| (name.clone(), population(predicted))));
    for (drawn, truth) in audit.drawn.iter().zip(truths) {
        if let Some(Population { audit: Some(answers), .. }) = entities.get_mut(&drawn.entity) {
            let truth = if scope.calls_for(drawn.post) { *truth } else { Some(Label::Irrelevant) };
            answers.push(Answer { predicted: drawn.predicted.clone(), truth: truth.map(|label| labels.place(label)) });
        }
    }
    entities
}
