//! What a report opens with: its title, and its findings in a few sentences.

use super::phrases::{classes_by_share, has_enough_posts, leading_class, listed, moment, topics_of};
use crate::cli::wording::with_interval;
use crate::measure::estimate::Estimate;
use crate::report::{Entity, Report};
use crate::text::display::count;

/// A smaller entity is not named as the highest or the lowest.
const FEWEST_POSTS: usize = 30;
const MOST_NAMED: usize = 3;

pub fn title(report: &Report) -> String {
    let named = report.entities.iter().map(|entity| entity.name.clone()).filter(|name| !name.is_empty());
    let mut names = Vec::from_iter(named);
    if names.len() > MOST_NAMED {
        let others = names.split_off(MOST_NAMED - 1).len();
        names.push(format!("{others} others"));
    }
    let about = if names.is_empty() { String::new() } else { format!(" about {}", listed(&names)) };
    let posts =
        count(report.overall.posts, &report.asked_of.as_ref().map_or("post".into(), |label| format!("{label} post")));
    match &report.question {
        Some(question) => format!("The {question} in {posts}{about}"),
        None if report.labels.is_polarity() => format!("Sentiment in {posts}{about}"),
        None => format!("The labels of {posts}{about}"),
    }
}

/// The days that the posts are from.
pub fn period(report: &Report) -> Option<String> {
    let (first, last) = report.span?;
    let [first, last] = [first, last].map(|time| moment(time.start_of_day()));
    Some(if first == last { first } else { format!("{first} to {last}") })
}

pub fn sentences(report: &Report) -> Vec<String> {
    let Some(class) = leading_class(report) else { return vec!["There are no relevant posts.".into()] };
    let sentences = [Some(shares(report)), change(report, class), entities(report, class), topics(report, class)];
    sentences.into_iter().flatten().chain([irrelevant(report)]).collect()
}

fn shares(report: &Report) -> String {
    let of_class = &report.overall.of_class;
    let share = |class: usize| format!("{} are {}", with_interval(of_class[class]), report.labels.names()[class]);
    let largest = listed(&Vec::from_iter(classes_by_share(report).into_iter().take(MOST_NAMED).map(share)));
    match of_class[0].bounds() {
        Some(_) => format!("Of the relevant posts, {largest}."),
        None => format!("By an estimate that no audit has checked, {largest}."),
    }
}

fn change(report: &Report, class: usize) -> Option<String> {
    let change = report.change.as_ref()?;
    let since = moment(report.selection.compare?);
    let [before, after] = [&change.before, &change.after].map(|side| 100.0 * side.of_class[class].estimate);
    let verdict = match change.difference.of_class[class].bounds() {
        _ if !has_enough_posts(change) => "One period has too few posts to tell from.".into(),
        None => "No audit covers both periods, so that may be the model's error.".into(),
        Some((low, high)) if low == high => String::new(),
        Some((low, high)) if low > 0.0 || high < 0.0 => {
            format!(
                "That is a real change, of {:+.1} points ({:+.1} to {:+.1}).",
                after - before,
                100.0 * low,
                100.0 * high
            )
        }
        Some((low, high)) => format!(
            "The audit cannot tell that from no change: it may be {:+.1} to {:+.1} points.",
            100.0 * low,
            100.0 * high
        ),
    };
    let name = &report.labels.names()[class];
    let sentence = format!("The {name} share was {before:.0}% before {since}, and {after:.0}% from then on. {verdict}");
    Some(sentence.trim_end().into())
}

fn entities(report: &Report, class: usize) -> Option<String> {
    let share = |entity: &Entity| entity.figures.of_class[class];
    let is_rated = |entity: &&Entity| {
        !entity.name.is_empty() && entity.figures.posts >= FEWEST_POSTS && !entity.figures.of_class.is_empty()
    };
    let mut ranked = Vec::from_iter(report.entities.iter().filter(is_rated));
    ranked.sort_by(|a, b| share(a).estimate.total_cmp(&share(b).estimate));
    let [lowest, .., highest] = ranked[..] else { return None };
    let caveat = match (share(lowest), share(highest)) {
        (Estimate { high: Some(high), .. }, Estimate { low: Some(low), .. }) if low < high => {
            " Their intervals overlap, so the difference may be chance."
        }
        _ => "",
    };
    let [highest, lowest] =
        [highest, lowest].map(|entity| format!("{}, at {}", entity.name, with_interval(share(entity))));
    let name = &report.labels.names()[class];
    Some(format!("The {name} share is highest for {highest}, and lowest for {lowest}.{caveat}"))
}

fn topics(report: &Report, class: usize) -> Option<String> {
    let names = Vec::from_iter(report.topics[class].iter().take(MOST_NAMED).map(|topic| format!("“{}”", topic.name)));
    let what = topics_of(report, class);
    (!names.is_empty()).then(|| format!("The main {what} are about {}.", listed(&names)))
}

fn irrelevant(report: &Report) -> String {
    let is_exact = report.survey.counts.unread() == 0;
    match report.overall.irrelevant {
        0 => "No post is left out of the shares as irrelevant.".into(),
        posts if is_exact => format!("The shares leave out {}.", count(posts, "irrelevant post")),
        posts => format!("The shares leave out about {}.", count(posts, "irrelevant post")),
    }
}
