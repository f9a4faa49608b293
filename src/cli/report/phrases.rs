//! The figures and sentences that the text and HTML reports share.

use jiff::civil::DateTime;

use crate::measure::estimate::{Estimate, Z};
use crate::model::catch_all;
use crate::report;
use crate::text::display::{count, thousands};

/// The fewest posts that each period needs for a comparison. With fewer, even an exact change says little of opinion.
const FEWEST_TO_COMPARE: usize = 20;

pub fn has_enough_posts(change: &report::Change) -> bool {
    change.before.posts.min(change.after.posts) >= FEWEST_TO_COMPARE
}

pub type Spell = fn(f64) -> String;

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn points(net: f64) -> String {
    format!("{:+.1}", 100.0 * net)
}

/// A bound near zero keeps a decimal, because its sign decides whether a change is real.
pub fn whole_points(bound: f64) -> String {
    match 100.0 * bound {
        points if (0.05..0.5).contains(&points.abs()) => format!("{points:.1}"),
        points => (points.round() as i32).to_string(),
    }
}

/// As in `58.1% to 66.0%`; empty where the figure is exact, or no interval is claimed.
pub fn interval(estimate: &Estimate, spell: Spell) -> String {
    estimate
        .bounds()
        .filter(|(low, high)| low < high)
        .map_or(String::new(), |(low, high)| format!("{} to {}", spell(low), spell(high)))
}

/// Each class's name and share, and then the net polarity, each with how to spell it.
pub fn figures<'a>(report: &'a report::Report, shares: &report::Figures) -> Vec<(&'a str, Estimate, Spell)> {
    let of_class = report
        .labels
        .names()
        .iter()
        .zip(&shares.of_class)
        .map(|(name, &share)| (name.as_str(), share, percent as Spell));
    of_class.chain(shares.net_polarity.map(|net| ("net polarity", net, points as Spell))).collect()
}

/// The same for a change, in points.
pub fn changes<'a>(report: &'a report::Report, change: &report::Change) -> Vec<(&'a str, Estimate, Spell)> {
    figures(report, &change.difference).into_iter().map(|(name, change, _)| (name, change, points as Spell)).collect()
}

/// A table with a column for each figure.
pub struct Table<'a> {
    pub title: String,
    pub rows: Vec<Row<'a>>,
}

pub struct Row<'a> {
    pub name: &'a str,
    /// Its number of posts or, for a change, those of the two periods.
    pub posts: String,
    pub of: &'a report::Figures,
    pub figures: Vec<(&'a str, Estimate, Spell)>,
    /// Whether the figures add up to a whole, which changes do not.
    pub are_shares: bool,
}

/// The shares by entity, and those of a comparison.
pub fn tables<'a>(report: &'a report::Report) -> Vec<Table<'a>> {
    let shares = |name, of: &'a report::Figures| Row {
        name,
        posts: thousands(of.posts),
        of,
        figures: figures(report, of),
        are_shares: true,
    };
    let change = |name, change: &'a report::Change| Row {
        name,
        posts: format!("{} + {}", thousands(change.before.posts), thousands(change.after.posts)),
        of: &change.difference,
        figures: changes(report, change),
        are_shares: false,
    };
    let entities = || report.entities.iter().map(|entity| (entity_name(&entity.name), entity));
    let by_entity = entities().map(|(name, entity)| shares(name, &entity.figures));
    let mut tables = vec![Table { title: "By entity".into(), rows: by_entity.collect() }];
    if let Some((overall, since)) = report.change.as_ref().zip(report.selection.compare.map(moment)) {
        let rows =
            vec![shares("Before", &overall.before), shares("From then on", &overall.after), change("Change", overall)];
        tables.insert(0, Table { title: format!("Before and after {since}"), rows });
        let by_entity = entities().filter_map(|(name, entity)| {
            Some(change(name, entity.change.as_ref().filter(|change| has_enough_posts(change))?))
        });
        tables.push(Table {
            title: format!("Change by entity at {since}, in points, where both periods have {FEWEST_TO_COMPARE} posts"),
            rows: by_entity.collect(),
        });
    }
    tables.retain(|table| !table.rows.is_empty());
    tables
}

/// As in `a, b and c`.
pub fn listed(items: &[String]) -> String {
    match items {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => items.concat(),
    }
}

pub fn moment(time: DateTime) -> String {
    time.strftime(if time == time.start_of_day() { "%-d %b %Y" } else { "%-d %b %Y %H:%M" }).to_string()
}

/// What the shares rest on.
pub fn basis(report: &report::Report) -> String {
    let counts = &report.survey.counts;
    let has_intervals = report.overall.of_class.iter().any(|share| share.bounds().is_some());
    let mut text = match counts.audit.filter(|audit| audit.accuracy.is_some()) {
        _ if counts.unread() == 0 => "Every post has a person's label, so these shares are exact counts.".into(),
        Some(_) if !has_intervals => {
            "These shares have no intervals. For those, run: closecall review --audit 200.".into()
        }
        Some(_) => format!(
            "The ranges are 95% intervals, from a random audit that has {} of these posts. Where the model and the audit differ, an estimate is not at the centre of its range.",
            thousands(report.audited)
        ),
        None => "These shares add up people's labels and the model's probabilities, so they differ from a count of the merged labels. They may be biased, and no interval is claimed. For intervals, run: closecall review --audit 200".to_owned(),
    };
    if report.outside_audit > 0 {
        text += &format!(" No audit covers {}.", count(report.outside_audit, "post"));
        if has_intervals {
            text += " That widens the intervals, and a group with many such posts has none until the next audit.";
        }
    }
    let report::Selection { since, until, compare, .. } = report.selection;
    if report.undated > 0 && report.span.is_some() {
        let left_out = if since.or(until).is_some() {
            "this report"
        } else if compare.is_some() {
            "the comparison and the periods"
        } else {
            "the periods"
        };
        text += &format!(" Left out of {left_out}: {} with no usable time.", count(report.undated, "post"));
    }
    text
}

/// A heading, and then each entity that has any with its largest topics of the leading class.
pub fn topics_by_entity(report: &report::Report) -> Option<(String, Vec<(&str, String)>)> {
    const MOST_TOPICS: usize = 3;
    let class = leading_class(report)?;
    let of_entity = |name: &str| {
        let mut topics = Vec::from_iter(
            report.topics[class].iter().filter_map(|topic| Some((*topic.by_entity.get(name)?, &topic.name))),
        );
        topics.sort_by_key(|&(posts, _)| std::cmp::Reverse(posts));
        let largest = topics.iter().take(MOST_TOPICS).map(|(posts, name)| format!("{name} ({})", thousands(*posts)));
        Vec::from_iter(largest).join("; ")
    };
    let rows = report.entities.iter().map(|entity| (entity_name(&entity.name), of_entity(&entity.name)));
    let rows = Vec::from_iter(rows.filter(|(_, topics)| !topics.is_empty()));
    let what = topics_of(report, class);
    (report.entities.len() > 1 && !rows.is_empty())
        .then(|| (format!("Main {what} by entity, with their numbers of posts"), rows))
}

/// The classes whose topics are shown: for polarity, neutral posts drive nothing.
pub fn topic_classes(report: &report::Report) -> impl Iterator<Item = (&String, &Vec<report::Topic>)> {
    let all = report.labels.names().iter().zip(&report.topics);
    let neutral = report.labels.polarity().map(|[_, neutral, _]| &report.labels.names()[neutral]);
    all.filter(move |&(name, topics)| !topics.is_empty() && Some(name) != neutral)
}

pub fn topic_size(topic: &report::Topic, label: &str) -> String {
    // The standard error of the log ratio of two Poisson counts, which have a third and two thirds of the posts.
    let by_chance = (4.5 / topic.posts as f64).sqrt();
    let growth = topic
        .growth
        .filter(|growth| growth.ln().abs() > Z * by_chance)
        .map_or(String::new(), |growth| format!(", {:+.0}% in the latest third of the posts", 100.0 * (growth - 1.0)));
    format!("{}, {:.0}% {label}{growth}", count(topic.posts, "post"), 100.0 * topic.concentration)
}

/// In a question's own report, counts of merged labels would contradict its shares. They add something only if it is
/// asked of posts with several labels.
pub fn crossings(report: &report::Report) -> &[report::Crossing] {
    if report.asked_of.is_some() { &[] } else { &report.crossings }
}

/// What a further question's tables count.
pub fn crossing_basis(crossing: &report::Crossing) -> String {
    let posts = count(crossing.by_label.iter().flat_map(|(_, posts)| posts).sum(), "post");
    let by_people = thousands(crossing.by_people);
    format!(
        "The question {} applies to {posts}, and people have answered {by_people}. Its tables count merged labels, the model's guesses among them, and no audit corrects them. The report on that question has its estimated shares.",
        crossing.question
    )
}

/// A further question's tables: what each is by, and its columns.
pub fn crossing_tables(crossing: &report::Crossing) -> impl Iterator<Item = (&'static str, &[(String, Vec<usize>)])> {
    [("label", &crossing.by_label[..]), ("entity", &crossing.by_entity[..])]
        .into_iter()
        .filter(|table| !table.1.is_empty())
}

pub fn entity_name(name: &str) -> &str {
    if name.is_empty() { "(none)" } else { name }
}

/// What the topics of the leading class are called.
pub fn topics_of(report: &report::Report, class: usize) -> String {
    if report.labels.is_polarity() {
        "complaints".into()
    } else {
        format!("topics of {}", report.labels.names()[class])
    }
}

/// The class that a reader asks about first: negative, or else the commonest that is no catch-all.
pub fn leading_class(report: &report::Report) -> Option<usize> {
    let (classes, catch_alls) = (classes_by_share(report), catch_all::classes(&report.labels));
    let commonest = *classes.iter().find(|class| !catch_alls.contains(class)).or(classes.first())?;
    Some(report.labels.polarity().map_or(commonest, |[negative, ..]| negative))
}

pub fn classes_by_share(report: &report::Report) -> Vec<usize> {
    let shares = &report.overall.of_class;
    let mut classes = Vec::from_iter(0..shares.len());
    classes.sort_by(|&a, &b| shares[b].estimate.total_cmp(&shares[a].estimate));
    classes
}
