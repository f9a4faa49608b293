//! How many plainly sampled posts one audited post is worth: the variance of a share from a plain sample of the unread
//! posts, over closecall's.

use std::path::Path;

use anyhow::{Context, Result};
use closecall::label::{Label, Source};
use closecall::measure::estimate::Z;
use closecall::model::Options;
use closecall::parallel::map_all;
use closecall::progress::Reporter;
use closecall::report::{Report, Selection};
use closecall::review::decide::{Desk, Entry};
use closecall::review::encode::Vectors;
use closecall::review::{audit, survey, train};
use closecall::store::{Action, Reason, Seq};
use closecall::trial::simulate::{Order, Replay, sample};

use crate::score::mean;
use crate::sets::{SETS, Set};

const POSTS: usize = 4000;
const REVIEWS: usize = 400;
const AUDIT: usize = 200;

pub fn print(data: &Path, audits: u64, encoder: Option<&str>) -> Result<()> {
    let options = Options { encoder: encoder.map(String::from), ..Options::default() };
    let worths = map_all(SETS[..3].iter(), |file| worth(Set::read(data, file)?, audits, &options))?;
    for (file, [by_error, by_width]) in SETS.iter().zip(&worths) {
        println!("{file:<28}{by_error:.2} by squared error, {by_width:.2} by the intervals' widths");
    }
    let [by_error, by_width] = [0, 1].map(|at| mean(&Vec::from_iter(worths.iter().map(|worth| worth[at].ln()))).exp());
    println!("{:<28}{by_error:.2} by squared error, {by_width:.2} by the intervals' widths", "geometric mean");
    Ok(())
}

fn worth(Set { labels, gold }: Set, audits: u64, options: &Options) -> Result<[f64; 2]> {
    let mut gold = sample(gold, POSTS);
    if let Some(name) = &options.encoder {
        let mut posts = Vec::from_iter(gold.iter_mut().map(|example| &mut example.post));
        Vectors::new(name).attach_without_project(&mut posts, &Reporter::default())?;
    }
    let mut replay = Replay::new(&gold, &labels, options, Order::Pane)?;
    replay.run(50, 1.0, REVIEWS, |_, _, _| ())?;
    let (project, class_of) = (replay.project(), |post: Seq| gold[post as usize - 1].class);
    let trained = train::current(project)?;
    let merged = survey::take(project, &trained, 0, 1, || true)?.merged;
    let unread =
        Vec::from_iter((1..).zip(merged).filter(|(_, (_, source))| *source != Source::Human).map(|(post, _)| post));

    let share = |posts: &[Seq], class| {
        posts.iter().filter(|&&post| class_of(post) == class).count() as f64 / posts.len() as f64
    };
    let (all, left) = (Vec::from_iter(1..=gold.len() as Seq), unread.len() as f64);
    let plain_variance = |class| {
        let of_unread = share(&unread, class) * (1.0 - share(&unread, class)) * (1.0 / AUDIT as f64 - 1.0 / left);
        of_unread * (left / all.len() as f64).powi(2)
    };
    let (mut squared_errors, mut claimed_variances) = (Vec::new(), Vec::new());
    for seed in 0..audits {
        let report = project.rehearse(|project| {
            let answer = |post| Entry::new(post, Action::Label(Label::of_class(class_of(post))), Reason::Audit);
            let answers = audit::resume_or_draw(project, AUDIT, Some(seed))?.into_iter().map(answer);
            Desk { reviewer: "simulation", classifier: &trained.classifier }.record(project, answers)?;
            Report::new(project, Selection::default())
        })?;
        for (class, estimate) in report.overall.of_class.iter().enumerate() {
            let (low, high) = estimate.bounds().context("no interval")?;
            squared_errors.push((estimate.estimate - share(&all, class)).powi(2));
            claimed_variances.push(((high - low) / (2.0 * Z)).powi(2));
        }
    }
    let plain = mean(&Vec::from_iter((0..labels.classes()).map(plain_variance)));
    Ok([plain / mean(&squared_errors), plain / mean(&claimed_variances)])
}
