//! Which posts count as the same.

use super::{Kind, normalise, stable_hash, tokens};

/// What a post shares with its duplicates.
pub type Group = u64;

/// The text after any `RT @name:` prefixes.
pub fn without_retweet_prefix(mut text: &str) -> &str {
    loop {
        let rest = text.trim_start();
        let after_prefix = rest
            .split_at_checked(2)
            .filter(|(mark, _)| mark.eq_ignore_ascii_case("rt"))
            .and_then(|(_, rest)| rest.trim_start().strip_prefix('@'))
            .and_then(|rest| rest.trim_start_matches(|c: char| c != ':' && !c.is_whitespace()).strip_prefix(':'));
        match after_prefix {
            Some(original) => text = original,
            None => return text,
        }
    }
}

/// Finds posts' groups, reusing its buffers.
#[derive(Default)]
pub struct Grouper {
    word: String,
    essence: String,
}

impl Grouper {
    /// A post's group or, if it can have no duplicates, its own `number`.
    pub fn unit(&mut self, post: &crate::post::Post, number: i64) -> Group {
        self.group(&post.entity, &post.text).unwrap_or(number as Group)
    }

    /// The same for posts of one entity that differ only in a retweet prefix, link addresses, case
    /// and spacing. A post that is only links has none: the address is all that it says.
    pub fn group(&mut self, entity: &str, text: &str) -> Option<Group> {
        self.essence.clear();
        self.essence.push_str(entity);
        self.essence.push('\n');
        let mut says_something = false;
        for token in tokens(without_retweet_prefix(text)) {
            if token.kind != Kind::Link {
                says_something = true;
                if token.text.is_ascii() {
                    self.essence.push_str(token.text);
                } else {
                    normalise(token.text, usize::MAX, &mut self.word);
                    self.essence.push_str(&self.word);
                }
            }
            self.essence.push(' ');
        }
        self.essence[entity.len()..].make_ascii_lowercase();
        says_something.then(|| stable_hash(&self.essence))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn duplicates_differ_only_in_prefix_links_case_and_spacing() {
        let group = |entity, text| Grouper::default().group(entity, text);
        let original = group("Acme", "Café closed http://a.example/1");
        assert_eq!(original, group("Acme", "RT @a: RT @b_c: CAFÉ   closed\nhttps://b.example"));
        assert_ne!(original, group("Zenith", "Café closed http://a.example/1"));
        assert_ne!(original, group("Acme", "Café closed? http://a.example/1"));
        assert_eq!(group("Acme", "RT @a: http://a.example/1"), None);
    }
}
