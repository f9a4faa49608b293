//! Compares each answer with what went out, and with what the post has now.

use anyhow::Result;

use super::answers::{Answer, File};
use crate::formats::Sent;
use crate::label::Label;
use crate::review::decide::Entry;
use crate::review::team;
use crate::store::{Action, How, Listing, Project, Reason, Standing, Verdict};

/// What became of a file's rows.
#[derive(Default)]
pub struct Outcome {
    pub recorded: usize,
    /// Of those recorded, the ones that replace no label.
    pub second_opinions: usize,
    /// Of those recorded, the ones that replace another reviewer's label, and were given without it in view.
    pub overruling: usize,
    /// Of those recorded, the plain answers that change a post that this reviewer had labelled before.
    pub relabelled: usize,
    /// Second opinions on the reviewer's own labels. They are left out.
    pub on_own_labels: usize,
    pub already_there: usize,
    /// Guesses that came back unchanged.
    pub guesses: usize,
    /// Suspects that came back unchanged.
    pub unconfirmed: usize,
    pub conflicts: Vec<Conflict>,
}

/// An edit of a post that has been labelled otherwise since it went out.
pub struct Conflict {
    pub line: usize,
    pub id: String,
    pub in_file: Label,
    pub now: Label,
}

enum Fate {
    Record,
    /// The post has that label from a person.
    AlreadyThere,
    /// The same, and saying it again would confirm it.
    Repeats,
    /// A second opinion from the person who gave the first.
    OnOwnLabel,
    Conflict(Label),
}

/// Returns what is to be logged.
pub fn merge(project: &Project, file: File, reviewer: &str, asked_for: Reason) -> Result<(Vec<Entry>, Outcome)> {
    let mut outcome = Outcome {
        guesses: file.unchanged_guesses,
        unconfirmed: file.unchanged_suspects,
        already_there: file.unchanged_labels,
        ..Outcome::default()
    };
    let mut entries = Vec::new();
    let mut confirmations = Vec::new();
    let mut repeats_others = false;
    let mut agreements = Vec::new();
    for answer in file.answers {
        let standing = project.standing_on(answer.post)?;
        let entry = entry(&answer, sent_as(project, &answer, &standing, reviewer)?, asked_for);
        let is_plain_answer = (entry.reason, entry.how) == (Reason::Script, How::File);
        let is_further_opinion = is_plain_answer
            && standing.ruling().is_some()
            && standing.verdicts.iter().all(|verdict| verdict.author.person().0 != reviewer);
        match fate(&answer, entry.reason, &standing, reviewer) {
            Fate::Record => {
                let replaces = standing.ruling().is_some_and(|ruling| ruling.action != entry.action);
                outcome.overruling += usize::from(replaces && is_further_opinion);
                outcome.relabelled += usize::from(replaces && is_plain_answer && !is_further_opinion);
                entries.push(entry);
            }
            Fate::AlreadyThere => outcome.already_there += 1,
            Fate::OnOwnLabel => outcome.on_own_labels += 1,
            Fate::Repeats if project.was_listed(Listing::Suspects, answer.post)? => match standing.is_confirmed() {
                true => outcome.already_there += 1,
                false => confirmations.push(entry),
            },
            Fate::Repeats => {
                repeats_others = true;
                match is_further_opinion {
                    true => agreements.push(Entry { reason: Reason::SecondOpinion, ..entry }),
                    false => outcome.already_there += 1,
                }
            }
            Fate::Conflict(now) => {
                let id = project.sure_post(answer.post)?.post.id.into();
                outcome.conflicts.push(Conflict { line: answer.line, id, in_file: answer.label, now });
            }
        }
    }
    // A file that repeats other labels too is being sent again, and is no answer to the list of suspects.
    if repeats_others {
        outcome.already_there += confirmations.len();
    } else {
        entries.extend(confirmations);
    }
    // Dissent without the agreements would make kappa far too low. A file that only agrees is one being sent again.
    if outcome.overruling > 0 {
        entries.extend(agreements);
    } else {
        outcome.already_there += agreements.len();
    }
    outcome.recorded = entries.len();
    outcome.second_opinions = entries.iter().filter(|entry| entry.reason == Reason::SecondOpinion).count();
    Ok((entries, outcome))
}

/// What the row went out as. A script's answer has no ref, but it too is a second opinion if the reviewer is giving one.
fn sent_as(project: &Project, answer: &Answer, standing: &Standing, reviewer: &str) -> Result<Option<Sent>> {
    if let Some(reference) = answer.reference {
        return Ok(Some(reference.sent));
    }
    let is_second_opinion =
        !answer.is_accepted && team::is_giving_second_opinion(project, answer.post, standing, reviewer)?;
    Ok(is_second_opinion.then_some(Sent::SecondOpinion))
}

fn entry(answer: &Answer, sent: Option<Sent>, asked_for: Reason) -> Entry {
    let reason = match (asked_for, sent) {
        (Reason::Script, Some(Sent::SecondOpinion)) => Reason::SecondOpinion,
        (Reason::Script, _) if answer.annotator.is_some() => Reason::Annotation,
        _ => asked_for,
    };
    let how = match sent {
        _ if answer.is_accepted => How::Accepted,
        Some(Sent::Audit | Sent::SecondOpinion) => How::Blind,
        Some(sent) if sent.has_label() => How::Edited,
        _ => How::File,
    };
    let annotator = answer.annotator.clone().unwrap_or_default();
    Entry { post: answer.post, action: Action::Label(answer.label), reason, how, annotator }
}

fn fate(answer: &Answer, reason: Reason, standing: &Standing, reviewer: &str) -> Fate {
    let name = answer.annotator.as_deref().filter(|name| !name.is_empty()).unwrap_or(reviewer);
    let own = standing.opinion_of((name, ""));
    let agrees = |verdict: &Verdict| verdict.action.label() == Some(answer.label);
    let is_new = |verdict: &Verdict| answer.reference.is_some_and(|reference| verdict.step > reference.step);
    let (ruling, now) = (standing.ruling(), standing.label().map(|now| now.label));
    let own_first = standing
        .verdicts
        .iter()
        .find(|verdict| verdict.action != Action::Skip && verdict.author.person() == (name, ""));
    let gave_first_opinion = own_first.is_some_and(|first| first.reason != Reason::SecondOpinion);

    match reason {
        Reason::SecondOpinion if gave_first_opinion => return Fate::OnOwnLabel,
        Reason::SecondOpinion => return if own.is_some_and(agrees) { Fate::AlreadyThere } else { Fate::Record },
        Reason::Annotation if own.is_some_and(|own| agrees(own) && (is_new(own) || answer.reference.is_none())) => {
            return Fate::AlreadyThere;
        }
        // Annotators work side by side, so each one's first answer counts. Where they differ, that is a disagreement.
        Reason::Annotation if ruling.is_some_and(|ruling| ruling.reason == reason) && !own.is_some_and(is_new) => {
            return Fate::Record;
        }
        _ => {}
    }
    // An old file with no refs, sent again, must not reopen a disagreement that has been settled since.
    let repeats_own = standing.verdicts.iter().any(|verdict| verdict.author.person() == (name, "") && agrees(verdict));
    let is_settled = ruling.is_some_and(|ruling| ruling.reason == Reason::Settlement);
    let is_overruled = answer.reference.is_none() && reason != Reason::Settlement && repeats_own && is_settled;
    let is_decided_since = ruling.is_some_and(is_new) || is_overruled;
    let is_unprompted = !answer.is_accepted && answer.reference.is_none_or(|reference| reference.sent == Sent::Audit);
    match now {
        None => Fate::Record,
        // A reading counts for more than a bulk label or an accepted guess, whether it agrees or not.
        Some(_) if is_unprompted && standing.label().is_some_and(|now| now.reading.is_none()) => Fate::Record,
        // An accepted guess replaces no person's label, however old.
        Some(now) if now != answer.label && (is_decided_since || answer.is_accepted) => Fate::Conflict(now),
        Some(now) if now != answer.label => Fate::Record,
        _ if reason == Reason::Settlement && ruling.is_none_or(|ruling| ruling.reason != reason) => Fate::Record,
        _ => match answer.reference {
            Some(reference) if reference.sent == Sent::Suspect && !is_decided_since => Fate::Record,
            None if !answer.is_accepted => Fate::Repeats,
            _ => Fate::AlreadyThere,
        },
    }
}
