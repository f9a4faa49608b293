//! Draws an audit where it will tell most: among posts that earlier audits missed, small entities and doubtful posts.

use anyhow::{Result, ensure};
use foldhash::HashMap;

use super::combined::Audits;
use super::findings::unanswered;
use crate::label::Label;
use crate::measure::sampling::{factor_for, systematic};
use crate::numbers::dot;
use crate::parallel::cores;
use crate::review::merge::{Merged, scan};
use crate::review::train;
use crate::store::{Audit, Drawn, Frame, Project, Seq};

// These were chosen with `benches/estimates`.
/// This part of an audit is spread over all posts, so that each audit is a sample of everything by itself.
const SPREAD_EVENLY: f64 = 0.2;
/// A small entity is sampled densely enough to get this many posts, or half of an equal share if that is fewer.
const POSTS_FOR_ENTITY: f64 = 12.0;
/// With fewer than this, it would gain nothing.
const FEWEST_FOR_ENTITY: f64 = 2.0;
/// Added to the variance that the model gives a post's label, since it may be too sure. That variance is under 1.
const LEAST_VARIANCE: f64 = 0.15;
/// The variance of a bulk label or a duplicate's. The model did not choose those, so its probabilities say little of them.
const VARIANCE_OF_GIVEN: f64 = 0.5;

/// Returns the posts to label. It resumes the latest audit if that is unfinished, has at least `size` posts, and no
/// posts have been imported since. Otherwise it draws a new one.
pub fn resume_or_draw(project: &mut Project, size: usize, seed: Option<u64>) -> Result<Vec<Seq>> {
    if let Some((latest, open)) = unfinished(project)?
        && latest.drawn.len() >= size.min(latest.unread_posts)
    {
        return Ok(open);
    }
    draw(project, size, &mut seed.map_or_else(fastrand::Rng::new, fastrand::Rng::with_seed))
}

/// The latest audit and its unanswered posts, if it has some and no posts have been imported since.
pub fn unfinished(project: &Project) -> Result<Option<(Audit, Vec<Seq>)>> {
    let last_post = project.last_post_to_label()?;
    let Some(latest) = project.audits()?.into_iter().next().filter(|latest| latest.last_post >= last_post) else {
        return Ok(None);
    };
    let open = unanswered(project, &latest)?;
    Ok((!open.is_empty()).then_some((latest, open)))
}

/// A post, as far as the draw needs it.
struct Unit {
    seq: Seq,
    entity: usize,
    label: Label,
    is_read: bool,
    /// How far its label is expected to be from its prediction. Neyman's allocation draws in proportion to that.
    deviation: f64,
}

fn draw(project: &mut Project, size: usize, random: &mut fastrand::Rng) -> Result<Vec<Seq>> {
    let (units, mut frame) = predict_all(project)?;
    let unread_posts = units.iter().filter(|unit| !unit.is_read).count();
    ensure!(unread_posts > 0, "people have labelled every post, so there is nothing to audit");
    for (unit, rate) in units.iter().zip(rates(&units, size.min(unread_posts), &Audits::load(project)?)) {
        frame.set_rate(unit.seq, rate as f32);
    }

    let mut unread = Vec::from_iter(units.iter().filter(|unit| !unit.is_read));
    random.shuffle(&mut unread);
    unread.sort_by_key(|unit| (unit.entity, unit.label));
    let weights = Vec::from_iter(unread.iter().map(|unit| frame.rate(unit.seq) * unit.deviation));
    let mut drawn = Vec::from_iter(systematic(&weights, size, random).into_iter().map(|(at, chance)| Drawn {
        post: unread[at].seq,
        chance,
        label: project.label_key(unread[at].label).into(),
    }));
    random.shuffle(&mut drawn);

    let posts = drawn.iter().map(|drawn| drawn.post).collect();
    let labels =
        (0..project.labels().classes()).map(|class| project.label_key(Label::of_class(class)).into()).collect();
    project.write(|project| {
        let step = project.next_step()?;
        let at = jiff::Timestamp::now();
        let last_post = project.last_post_to_label()?;
        let audit = Audit { step, at, last_post, labels, read_posts: units.len() - unread_posts, unread_posts, drawn };
        project.add_audit(&audit, &frame)
    })?;
    Ok(posts)
}

fn predict_all(project: &mut Project) -> Result<(Vec<Unit>, Frame)> {
    let classifier = train::current(project)?.classifier;
    let mut units = Vec::new();
    let mut frame = Frame::new(classifier.labels.classes());
    let mut entities = HashMap::<String, usize>::default();
    scan(project, &classifier, cores(), Ok, |page: Vec<Merged>| {
        for merged in page {
            let seq = merged.stored.seq;
            let is_read = merged.is_read();
            let chances = merged.chances(&classifier);
            if !is_read {
                frame.set_prediction(seq, &chances);
            }
            let variance = if merged.given.is_some() { VARIANCE_OF_GIVEN } else { 1.0 - dot(&chances, &chances) };
            let next = entities.len();
            let entity = *entities.entry(merged.stored.post.entity.into_owned()).or_insert(next);
            units.push(Unit {
                seq,
                entity,
                label: merged.label,
                is_read,
                deviation: (LEAST_VARIANCE + variance).sqrt(),
            });
        }
        Ok(())
    })?;
    Ok((units, frame))
}

/// For each post, the share of posts like it to draw. Together with the earlier audits, that comes as near as it can to
/// one even sample. A rate does not depend on what became of the post, so that audits can be averaged by it.
fn rates(units: &[Unit], size: usize, earlier: &Audits) -> Vec<f64> {
    let mut sizes = vec![0.0; units.iter().map(|unit| unit.entity + 1).max().unwrap_or(0)];
    let unread = || units.iter().filter(|unit| !unit.is_read);
    unread().for_each(|unit| sizes[unit.entity] += 1.0);
    let even_rate = size as f64 / sizes.iter().sum::<f64>();
    let wanted = POSTS_FOR_ENTITY.min(size as f64 / sizes.len() as f64 / 2.0);
    let boost = |unit: &Unit| match wanted >= FEWEST_FOR_ENTITY {
        true => ((wanted / f64::max(sizes[unit.entity], 1.0)).min(1.0) / even_rate).max(1.0),
        false => 1.0,
    };
    let even_level = SPREAD_EVENLY * size as f64 / unread().map(boost).sum::<f64>();
    let rate = |(boost, earlier): (f64, f64), level: f64| even_level * boost + (level * boost - earlier).max(0.0);
    let state = |unit: &Unit| (boost(unit), earlier.rate(unit.seq));
    let states = Vec::from_iter(unread().map(state));
    let level = factor_for(size as f64, |level| states.iter().map(|&state| rate(state, level)).sum());
    units.iter().map(|unit| rate(state(unit), level)).collect()
}
