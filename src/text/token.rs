//! Cuts a post into words, mentions, links, emoticons and punctuation, without allocating.

use std::ops::Range;

use super::word::is_apostrophe;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    Hashtag,
    Cashtag,
    Mention,
    Link,
    Emoticon,
    Punctuation,
    /// An emoji or any other sign outside ASCII.
    Symbol,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
    pub kind: Kind,
}

impl Token<'_> {
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// Whether a negation stops here.
    pub fn ends_clause(&self) -> bool {
        self.kind == Kind::Punctuation && matches!(self.text.as_bytes()[0], b'.' | b',' | b';' | b':' | b'!' | b'?')
    }
}

pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    Tokens { text, at: 0 }
}

struct Tokens<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let start = self.at;
            let byte = *self.text.as_bytes().get(start)?;
            let (kind, end) = if byte <= b' ' {
                (None, start + 1)
            } else if byte.is_ascii_alphanumeric() {
                self.word_or_link(start)
            } else if byte.is_ascii() {
                let (kind, end) = self.ascii_sign(start);
                (Some(kind), end)
            } else {
                self.beyond_ascii(start)
            };
            self.at = end;
            if let Some(kind) = kind {
                return Some(Token { text: &self.text[start..end], start, kind });
            }
        }
    }
}

impl Tokens<'_> {
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(b' ')
    }

    fn char(&self, at: usize) -> char {
        self.text[at..].chars().next().unwrap_or(' ')
    }

    fn run(&self, mut at: usize, belongs: impl Fn(u8) -> bool) -> usize {
        while belongs(self.byte(at)) {
            at += 1;
        }
        at
    }

    #[inline(always)]
    fn word_or_link(&self, start: usize) -> (Option<Kind>, usize) {
        let end = self.word_end(start);
        if matches!(self.byte(end), b':' | b'.') && starts_link(&self.text.as_bytes()[start..]) {
            return (Some(Kind::Link), self.run(end, |byte| byte.is_ascii_graphic() && byte != b'"'));
        }
        let is_number = self.byte(start).is_ascii_digit() && self.byte(end - 1).is_ascii_digit();
        (Some(if is_number { Kind::Number } else { Kind::Word }), end)
    }

    #[inline(always)]
    fn word_end(&self, mut at: usize) -> usize {
        loop {
            at = self.run(at, |byte| IN_WORD[usize::from(byte)]);
            at += match self.byte(at) {
                b' ' => return at,
                b'\'' | b'`' if self.byte(at + 1).is_ascii_alphabetic() => 1,
                b'.' | b',' | b':' if self.byte(at - 1).is_ascii_digit() && self.byte(at + 1).is_ascii_digit() => 1,
                0x80.. => match self.char(at) {
                    sign if is_apostrophe(sign) && self.byte(at + sign.len_utf8()).is_ascii_alphabetic() => {
                        sign.len_utf8()
                    }
                    letter if is_letter(letter) => letter.len_utf8(),
                    _ => return at,
                },
                _ => return at,
            };
        }
    }

    fn ascii_sign(&self, start: usize) -> (Kind, usize) {
        let (sign, next) = (self.byte(start), self.byte(start + 1));
        match sign {
            b'@' if IN_WORD[usize::from(next)] => (Kind::Mention, self.run(start + 1, |b| IN_WORD[usize::from(b)])),
            b'#' if is_letter(self.char(start + 1)) => (Kind::Hashtag, self.word_end(start + 1)),
            b'$' if next.is_ascii_alphabetic() => (Kind::Cashtag, self.word_end(start + 1)),
            _ => match self.emoticon_end(start) {
                Some(end) => (Kind::Emoticon, end),
                None if matches!(sign, b'!' | b'?') => (Kind::Punctuation, self.run(start, |b| b == b'!' || b == b'?')),
                None => (Kind::Punctuation, self.run(start, |byte| byte == sign)),
            },
        }
    }

    fn emoticon_end(&self, start: usize) -> Option<usize> {
        let stands_alone = start == 0 || self.byte(start - 1) == b' ';
        let mouth = match [self.byte(start), self.byte(start + 1), self.byte(start + 2)] {
            [b':' | b';' | b'=', b'-' | b'\'', mouth] if is_mouth(mouth) => start + 2,
            [b':' | b';' | b'=', mouth, _] if is_mouth(mouth) => start + 1,
            [b'<', b'/', b'3'] | [b'^', b'_' | b'.', b'^'] | [b'-', b'_' | b'.', b'-'] => start + 2,
            [b'<', b'3', _] => start + 1,
            [b'(' | b')', b':', _] if stands_alone => start + 1,
            _ => return None,
        };
        let end = self.run(mouth, |byte| byte == self.byte(mouth));
        (!self.byte(end).is_ascii_alphanumeric()).then_some(end)
    }

    fn beyond_ascii(&self, start: usize) -> (Option<Kind>, usize) {
        let sign = self.char(start);
        let end = start + sign.len_utf8();
        match sign {
            // Joiners and variation selectors only change how an emoji looks.
            '\u{200b}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' => (None, end),
            _ if is_unspaced(sign) => (Some(Kind::Word), end),
            _ if is_letter(sign) => (Some(Kind::Word), self.word_end(end)),
            _ if sign.is_whitespace() => (None, end),
            _ => (Some(Kind::Symbol), end),
        }
    }
}

static IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

fn starts_link(rest: &[u8]) -> bool {
    ["http://", "https://", "www.", "pic.twitter.com/"]
        .iter()
        .any(|prefix| rest.get(..prefix.len()).is_some_and(|head| head.eq_ignore_ascii_case(prefix.as_bytes())))
}

fn is_mouth(byte: u8) -> bool {
    b")(][DPpOoSs/\\|*3".contains(&byte)
}

fn is_letter(sign: char) -> bool {
    match sign {
        '\u{300}'..='\u{36f}' => true,
        '\u{2000}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}' => false,
        _ => sign.is_alphanumeric() && !is_unspaced(sign),
    }
}

/// Kana and ideographs have no spaces between words, so each is a token.
fn is_unspaced(sign: char) -> bool {
    ('\u{3040}'..='\u{9fff}').contains(&sign)
}

#[cfg(test)]
mod tests {
    use super::Kind::*;
    use super::*;

    #[test]
    fn a_tweet_falls_into_its_parts() {
        let found: Vec<_> = tokens("@Acme can’t pay $3.50?! #año :-( $ACM 👍🏽 http://x.example/a?b=1… ok")
            .map(|token| (token.text, token.kind))
            .collect();
        let expected = [
            ("@Acme", Mention),
            ("can’t", Word),
            ("pay", Word),
            ("$", Punctuation),
            ("3.50", Number),
            ("?!", Punctuation),
            ("#año", Hashtag),
            (":-(", Emoticon),
            ("$ACM", Cashtag),
            ("👍", Symbol),
            ("🏽", Symbol),
            ("http://x.example/a?b=1", Link),
            ("…", Symbol),
            ("ok", Word),
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn a_colon_before_a_word_is_no_emoticon() {
        assert!(tokens("Update:Delayed (gate 3): soon").all(|token| token.kind != Emoticon));
    }
}
