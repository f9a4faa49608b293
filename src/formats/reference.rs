//! The `ref` cell, which goes out with each row and says what went out, so that an edit can be told when it comes back.

use arrayvec::ArrayString;
use strum::FromRepr;

use crate::post::PostKey;
use crate::text::stable_hash;

pub const COLUMN: &str = "ref";

// The cell is `r`, the key, the letter of `Sent`, the label's tag, any step, any further question's tag, and a
// checksum, all in hexadecimal.
// Letters in front keep a spreadsheet from rounding it, and with no label's name in it, find-and-replace passes it by.
const KEY_DIGITS: usize = 16;
const TAG_DIGITS: usize = 6;
const STEP_DIGITS: usize = 16;
const QUESTION_DIGITS: usize = 6;
const CHECK_DIGITS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ref {
    pub post: PostKey,
    pub sent: Sent,
    /// A hash of the name of the label that went out.
    tag: u64,
    /// The place in the log: the step of the decision that had given the post its label, or 0.
    pub step: i64,
    /// A hash of the key of its question; None for the first.
    question: Option<u64>,
}

/// What a row went out as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
#[repr(u8)]
pub enum Sent {
    /// With the model's label, or a duplicate's.
    Guess = b'g',
    /// With the model's label, from `classify`, whose file need not have been imported.
    Classified = b'k',
    /// With a person's label.
    Labelled = b'p',
    /// With a person's label that the model disputes.
    Suspect = b's',
    /// This and the rest went out with no label.
    Audit = b'u',
    SecondOpinion = b'o',
    Disagreement = b'x',
}

impl Sent {
    pub fn is_guess(self) -> bool {
        matches!(self, Sent::Guess | Sent::Classified)
    }

    pub fn has_label(self) -> bool {
        !matches!(self, Sent::Audit | Sent::SecondOpinion | Sent::Disagreement)
    }
}

impl Ref {
    #[inline]
    pub fn new(post: PostKey, sent: Sent, label: &str, step: i64) -> Self {
        Ref { post, sent, tag: if sent.has_label() { short_hash(label, TAG_DIGITS) } else { 0 }, step, question: None }
    }

    /// For the further question with this key, if any.
    pub fn of_question(self, key: Option<&str>) -> Self {
        Ref { question: key.map(|key| short_hash(key, QUESTION_DIGITS)), ..self }
    }

    pub fn is_of_question(&self, key: Option<&str>) -> bool {
        *self == self.of_question(key)
    }

    /// Whether the row went out with the label of this name.
    pub fn had(&self, label: &str) -> bool {
        self.sent.has_label() && self.tag == short_hash(label, TAG_DIGITS)
    }

    #[inline]
    pub fn spell(&self) -> ArrayString<56> {
        let mut cell = ArrayString::new();
        cell.push('r');
        push_hex(&mut cell, self.post.0 as u64, KEY_DIGITS);
        cell.push(char::from(self.sent as u8));
        push_hex(&mut cell, self.tag, TAG_DIGITS);
        if self.step != 0 {
            push_hex(&mut cell, self.step as u64, STEP_DIGITS);
        }
        if let Some(question) = self.question {
            push_hex(&mut cell, question, QUESTION_DIGITS);
        }
        let check = short_hash(&cell, CHECK_DIGITS);
        push_hex(&mut cell, check, CHECK_DIGITS);
        cell
    }

    /// None for a cell that is no ref, or one that has been changed.
    pub fn parse(cell: &str) -> Option<Ref> {
        let cell = Some(cell.trim()).filter(|cell| Ref::is_begun_by(cell))?.to_ascii_lowercase();
        let number = |digits: &str| u64::from_str_radix(digits, 16).ok();
        let (body, check) = cell.split_at_checked(cell.len() - CHECK_DIGITS)?;
        let (key, rest) = body[1..].split_at_checked(KEY_DIGITS)?;
        let (tag, after_tag) = rest.get(1..)?.split_at_checked(TAG_DIGITS)?;
        let (step, question) = after_tag.split_at_checked(STEP_DIGITS).unwrap_or(("", after_tag));
        let reference = Ref {
            post: PostKey(number(key)? as i64),
            sent: Sent::from_repr(rest.as_bytes()[0])?,
            tag: number(tag)?,
            step: if step.is_empty() { 0 } else { number(step)? as i64 },
            question: if question.is_empty() { None } else { Some(number(question)?) },
        };
        (number(check)? == short_hash(body, CHECK_DIGITS)).then_some(reference)
    }

    /// Whether a cell starts as a ref does, whole or not. A user's own column may have the same name.
    pub fn is_begun_by(cell: &str) -> bool {
        let key = cell.trim().strip_prefix(['r', 'R']).and_then(|rest| rest.get(..KEY_DIGITS));
        key.is_some_and(|key| key.bytes().all(|byte| byte.is_ascii_hexdigit()))
    }
}

#[inline]
fn short_hash(text: &str, digits: usize) -> u64 {
    stable_hash(text) >> (64 - 4 * digits)
}

#[inline]
fn push_hex(cell: &mut ArrayString<56>, number: u64, digits: usize) {
    for place in (0..digits).rev() {
        cell.push(char::from(b"0123456789abcdef"[(number >> (4 * place)) as usize & 15] & 0x7f));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ref_reads_back_in_any_case_and_no_changed_one_does() {
        for (step, question) in [(0, None), (1, None), (0, Some("reason")), (i64::MAX, Some("reason"))] {
            let reference = Ref::new(PostKey(-7), Sent::Labelled, "neutral", step).of_question(question);
            let cell = reference.spell();
            assert_eq!(Ref::parse(&cell.to_uppercase()), Some(reference));
            assert!(reference.had("neutral") && !reference.had("negative"));
            for at in 1..cell.len() {
                let other = if &cell[at..=at] == "0" { "1" } else { "0" };
                for changed in [other, "é", ""].map(|sign| [&cell[..at], sign, &cell[at + 1..]].concat()) {
                    assert_eq!(Ref::parse(&changed), None, "{changed}");
                }
            }
        }
    }
}
