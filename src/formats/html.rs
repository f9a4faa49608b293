//! Text from HTML.

use std::borrow::Cow;

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

/// A page that sends its reader on within this many seconds is only a way to another.
const REDIRECT_SECONDS: f32 = 5.0;

/// What a page says of itself.
#[derive(Default)]
pub struct Head {
    pub title: String,
    /// Where it sends its reader at once.
    pub redirect: Option<String>,
    pub charset: Option<String>,
}

impl Head {
    pub fn of(page: &str) -> Head {
        let mut emitter = DefaultEmitter::default();
        // So that a script's strings are not taken for tags.
        emitter.naively_switch_states(true);
        let mut head = Head::default();
        let mut open_pictures = 0usize;
        let mut is_in_title = false;
        for token in Tokenizer::new_with_emitter(page, emitter).flatten() {
            match token {
                Token::StartTag(tag) if tag.name == b"svg" && !tag.self_closing => open_pictures += 1,
                Token::EndTag(tag) if tag.name == b"svg" => open_pictures = open_pictures.saturating_sub(1),
                Token::StartTag(tag) if tag.name == b"title" => {
                    is_in_title = open_pictures == 0 && head.title.is_empty()
                }
                Token::String(part) if is_in_title => head.title += &String::from_utf8_lossy(&part),
                Token::EndTag(_) => is_in_title = false,
                Token::StartTag(tag) if tag.name == b"meta" => head.add_meta(&tag),
                _ => {}
            }
        }
        head
    }

    fn add_meta(&mut self, tag: &StartTag<()>) {
        let attribute =
            |name: &str| tag.attributes.get(name.as_bytes()).map(|value| String::from_utf8_lossy(value).into_owned());
        let content = attribute("content").unwrap_or_default();
        let (before, setting) = content.split_once([';', ',']).unwrap_or_default();
        let value = setting.split_once('=').map(|(_, value)| value.trim().trim_matches(['"', '\'']).to_owned());
        let charset = match attribute("http-equiv").map(|name| name.to_lowercase()).as_deref() {
            Some("refresh") if before.trim().parse().is_ok_and(|seconds: f32| seconds <= REDIRECT_SECONDS) => {
                self.redirect = value;
                None
            }
            Some("content-type") => value,
            _ => attribute("charset"),
        };
        self.charset = self.charset.take().or(charset);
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

/// Decodes entities such as `&amp;`, but not the `&copy=1` of a link.
pub fn decode_entities(text: Cow<str>) -> Cow<str> {
    if memchr::memchr(b'&', text.as_bytes()).is_some() { htmlize::unescape_attribute(text) } else { text }
}
