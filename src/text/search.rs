//! What a reviewer types to find posts: `late OR delayed "my bag" -refund`. Letter case and accents do not matter.

use memchr::memmem::Finder;
use unicode_normalization::UnicodeNormalization;

#[derive(Default)]
pub struct Search {
    /// A text needs one term of each of these.
    required: Vec<Vec<Finder<'static>>>,
    excluded: Vec<Finder<'static>>,
    /// The text that is being searched. It is kept to save an allocation for each post.
    folded: String,
}

impl Search {
    pub fn new(typed: &str) -> Self {
        let (mut search, mut follows_or) = (Search::default(), false);
        for term in terms(typed) {
            if term.eq_ignore_ascii_case("or") && !search.required.is_empty() {
                follows_or = true;
                continue;
            }
            let mut folded = String::new();
            fold_into(&mut folded, term.strip_prefix('-').unwrap_or(term).trim_matches('"'));
            let finder = Finder::new(&folded).into_owned();
            match search.required.last_mut() {
                _ if folded.is_empty() => {}
                _ if term.starts_with('-') => search.excluded.push(finder),
                Some(alternatives) if follows_or => alternatives.push(finder),
                _ => search.required.push(vec![finder]),
            }
            follows_or = false;
        }
        search
    }

    /// Whether the parts, joined, match.
    pub fn matches(&mut self, parts: &[&str]) -> bool {
        if self.required.is_empty() && self.excluded.is_empty() {
            return true;
        }
        self.folded.clear();
        parts.iter().for_each(|part| fold_into(&mut self.folded, part));
        let is_there = |term: &Finder| term.find(self.folded.as_bytes()).is_some();
        self.required.iter().all(|alternatives| alternatives.iter().any(is_there))
            && !self.excluded.iter().any(is_there)
    }
}

/// Cuts at the spaces that are not between quotes.
fn terms(typed: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let ends_term = move |sign: char| {
        is_quoted ^= sign == '"';
        sign.is_whitespace() && !is_quoted
    };
    typed.split(ends_term).filter(|term| !term.is_empty())
}

fn fold_into(folded: &mut String, text: &str) {
    if text.is_ascii() {
        let start = folded.len();
        folded.push_str(text);
        return folded[start..].make_ascii_lowercase();
    }
    // Latin, Greek and Cyrillic accents, and Arabic's short vowels. In other scripts such marks tell words apart.
    let is_accent = |sign: &char| matches!(sign, '\u{300}'..='\u{36f}' | '\u{64b}'..='\u{65f}');
    let plain = |sign| match sign {
        'ı' => 'i',
        'ς' => 'σ',
        '’' => '\'',
        _ => sign,
    };
    folded.extend(text.nfkd().filter(|sign| !is_accent(sign)).flat_map(char::to_lowercase).map(plain));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_are_joined_excluded_and_quoted_whatever_their_accents() {
        let texts = ["My bag is LATE", "Bag of my café, delayed", "İSTANBUL refund for my bag"];
        for (typed, expected) in [
            ("bag my", [true, true, true]),
            ("\"my bag\"", [true, false, true]),
            ("\"my ba", [true, false, true]),
            ("late OR delayed bag", [true, true, false]),
            ("bag -refund -\"of my\"", [true, false, false]),
            ("cafe or istanbul", [false, true, true]),
            ("látE - OR", [true, false, false]),
        ] {
            assert_eq!(texts.map(|text| Search::new(typed).matches(&[text])), expected, "{typed}");
        }
    }
}
