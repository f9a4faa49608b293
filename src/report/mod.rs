//! How the entities are doing, whether that is changing, and why.

mod crossing;
mod figures;
mod selection;
mod timeline;
mod topics;

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
pub use crossing::Crossing;
pub use figures::{Change, Figures};
use jiff::civil::DateTime;
pub use selection::{Selection, parse_end, parse_start};
pub use timeline::{Period, Timeline};
pub use topics::Topic;

use self::figures::Estimator;
use self::timeline::Clock;
use self::topics::Sample;
use crate::label::{Labels, is_same_name};
use crate::measure::group::Group;
use crate::measure::shares::Shares;
use crate::parallel::cores;
use crate::review::audit::Audits;
use crate::review::merge::{Merged, scan};
use crate::review::survey::{self, Survey};
use crate::review::train::Trained;
use crate::store::{Project, Question};

pub struct Report {
    /// The name of the question, unless it is the first.
    pub question: Option<String>,
    /// The first question's label that it is asked of, if it is of only one.
    pub asked_of: Option<String>,
    pub labels: Labels,
    pub selection: Selection,
    pub overall: Figures,
    /// From before the selection's `compare` to after it.
    pub change: Option<Change>,
    /// The largest first. Empty if no post names an entity.
    pub entities: Vec<Entity>,
    /// Posts that nobody has read, and that no audit was drawn from. 0 while there is no audit.
    pub outside_audit: usize,
    /// How many of the posts have been drawn for an audit that counts, and worked through.
    pub audited: usize,
    /// Posts with no usable time. A period or a comparison leaves them out.
    pub undated: usize,
    /// The times of the first post and the last.
    pub span: Option<(DateTime, DateTime)>,
    pub timeline: Option<Timeline>,
    /// For each class, the most urgent first.
    pub topics: Vec<Vec<Topic>>,
    pub crossings: Vec<Crossing>,
    /// Of the whole project.
    pub survey: Survey,
}

pub struct Entity {
    pub name: String,
    pub figures: Figures,
    pub change: Option<Change>,
}

/// Some selected posts: all of them, and those before and after the moment of comparison.
#[derive(Default)]
struct Part {
    all: Group,
    sides: [Group; 2],
}

impl Part {
    fn add(&mut self, post: &Group, is_after: Option<bool>) {
        self.all.add(post);
        if let Some(is_after) = is_after {
            self.sides[usize::from(is_after)].add(post);
        }
    }
}

impl Report {
    pub fn new(project: &mut Project, selection: Selection) -> Result<Report> {
        selection.check()?;
        let (survey, Trained { classifier, .. }) = survey::with_model(project)?;
        let labels = project.labels().clone();
        let audits = Audits::load(project)?;
        let observe = |page: Vec<Merged>| {
            let observed = page.into_iter().map(|merged| {
                let post = audits.observe(merged.stored.seq, merged.chances(&classifier), merged.is_read());
                (selection::time_of_post(&merged.stored.post.time), post, merged)
            });
            Ok(Vec::from_iter(observed))
        };

        let (mut whole, mut selected) = (Group::default(), Part::default());
        let mut entities = BTreeMap::<String, Part>::new();
        let (mut clock, mut sample) = (Clock::default(), Sample::default());
        let mut undated = 0;
        scan(project, &classifier, cores(), observe, |page| {
            for (time, post, merged) in page {
                whole.add(&post);
                let entity = &*merged.stored.post.entity;
                let of_entity = entities.entry(entity.into()).or_default();
                undated += usize::from(time.is_none() && selection.has_entity(entity));
                if selection.has_entity(entity) && selection.has_time(time) {
                    let is_after = time.zip(selection.compare).map(|(time, compare)| time >= compare);
                    selected.add(&post, is_after);
                    of_entity.add(&post, is_after);
                    clock.add(time, &post);
                    sample.add(merged, time);
                }
            }
            Ok(())
        })?;
        check_entities(&selection, &entities)?;
        ensure!(whole.posts == 0 || selected.all.posts > 0, "no post is in that period{}", for_want_of_times(undated));

        let estimator = Estimator { whole: Shares::of_whole(&whole, labels.classes()), labels: &labels };
        let change = estimator.change(&selected.sides);
        if let (Some(compare), None) = (selection.compare, &change) {
            let side = if selected.sides[0].posts < selected.sides[1].posts { "before" } else { "from" };
            bail!("there are no relevant posts {side} {} to compare{}", compare.date(), for_want_of_times(undated));
        }
        let has_entities = entities.keys().any(|name| !name.is_empty());
        entities.retain(|_, part| has_entities && part.all.posts > 0);
        let entity = |(name, part): (String, Part)| Entity {
            name,
            figures: estimator.figures(&part.all),
            change: estimator.change(&part.sides),
        };
        let mut entities = Vec::from_iter(entities.into_iter().map(entity));
        entities.sort_by_key(|entity| std::cmp::Reverse(entity.figures.posts));
        let when = project.question().when.clone();
        let name_of_when =
            |first: &mut Project| Ok(when.map(|key| first.labels().name(first.heir_of(&key)).to_owned()));
        let asked_of = project.on_question(&Question::first(), name_of_when)?;
        Ok(Report {
            question: project.question().further().map(|_| project.question().name.clone()),
            asked_of,
            overall: estimator.figures(&selected.all),
            change,
            entities,
            outside_audit: selected.all.outside_audit,
            audited: selected.all.residuals.len(),
            undated,
            span: clock.span(),
            timeline: clock.timeline(&estimator),
            topics: topics::find(sample, &labels),
            crossings: crossing::crossings(project, &selection)?,
            labels,
            selection,
            survey,
        })
    }
}

fn check_entities(selection: &Selection, known: &BTreeMap<String, Part>) -> Result<()> {
    const MOST_LISTED: usize = 12;
    let is_unknown = |wanted: &&String| !known.keys().any(|name| is_same_name(name, wanted));
    let Some(unknown) = selection.entities.iter().find(is_unknown) else { return Ok(()) };
    let names = Vec::from_iter(known.keys().filter(|name| !name.is_empty()).map(String::as_str));
    ensure!(!names.is_empty(), "the posts have no entities; import the file again with --entity-column");
    let more = if names.len() > MOST_LISTED { " and more" } else { "" };
    bail!("no entity {unknown:?}: the project has {}{more}", names[..names.len().min(MOST_LISTED)].join(", "))
}

fn for_want_of_times(undated: usize) -> String {
    match undated {
        0 => String::new(),
        _ => format!("; {undated} have no usable time, which `import --time-column` or `--date-order` may mend"),
    }
}
