//! Text from HTML.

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
