//! Text from HTML.

use std::borrow::Cow;

use html5gum::{DefaultEmitter, Token, Tokenizer};

pub fn title(page: &str) -> String {
    let mut emitter = DefaultEmitter::default();
    // So that a script's strings are not taken for tags.
    emitter.naively_switch_states(true);
    let tokens = Tokenizer::new_with_emitter(page, emitter).flatten().filter(|token| !matches!(token, Token::Error(_)));
    match tokens.skip_while(|token| !matches!(token, Token::StartTag(tag) if tag.name == b"title")).nth(1) {
        Some(Token::String(title)) => String::from_utf8_lossy(&title).into(),
        _ => String::new(),
    }
}

/// What a reader would see: `<br>` is a line break, and paragraphs have a blank line between them.
pub fn text(html: &str) -> String {
    let mut text = String::new();
    for token in Tokenizer::new(html).flatten() {
        match token {
            Token::String(part) => text += &String::from_utf8_lossy(&part),
            Token::StartTag(tag) if tag.name == b"br" || tag.name == b"li" && !text.is_empty() => text += "\n",
            Token::StartTag(tag) if tag.name == b"p" && !text.is_empty() => text += "\n\n",
            _ => {}
        }
    }
    text
}

/// Decodes `&amp;` and its kin, but not the `&copy=1` of a link.
pub fn decode_entities(text: Cow<str>) -> Cow<str> {
    if memchr::memchr(b'&', text.as_bytes()).is_some() { htmlize::unescape_attribute(text) } else { text }
}
