//! One tokenizer with byte offsets, then small steps on its tokens.

pub mod bag;
pub mod clusters;
pub mod display;
pub mod duplicate;
pub mod gist;
pub mod language;
pub mod lexicon;
pub mod memo;
pub mod search;
pub mod stop_words;
pub mod tagger;
mod token;
mod word;

pub use token::{Kind, Token, tokens};
pub use word::{camel_case_words, is_negation, normalise};

/// A hash that is the same on every machine and in every version, so it may be stored.
#[inline(always)]
pub fn stable_hash(bytes: impl AsRef<[u8]>) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytes.as_ref())
}

/// `text` with `@user` for each handle, and `link` for each link.
pub fn anonymous(text: &str, link: &str) -> String {
    let (mut plain, mut copied) = (String::new(), 0);
    for token in tokens(text).filter(|token| matches!(token.kind, Kind::Mention | Kind::Link)) {
        plain += &text[copied..token.start];
        plain += if token.kind == Kind::Mention { "@user" } else { link };
        copied = token.span().end;
    }
    plain + &text[copied..]
}
