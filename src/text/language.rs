//! A post's language.

use whichlang::Lang;

use super::memo::{Cued, Memo, cued};
use super::{Kind, normalise, stop_words};
use crate::post::Post;
use crate::subsample;

/// An ISO 639 code, in lower case.
pub type Language = arrayvec::ArrayString<3>;

pub struct Detector {
    /// Above zero for a Spanish function word, under it for an English one.
    votes: Memo<i8>,
    word: String,
    words: String,
}

impl Default for Detector {
    fn default() -> Self {
        Detector { votes: Memo::new(1 << 14), word: String::new(), words: String::new() }
    }
}

impl Detector {
    /// The language that the post's file gives, or else the one that its words suggest.
    pub fn language(&mut self, post: &Post) -> Language {
        given(&post.lang).unwrap_or_else(|| self.detect(&cued(&post.text)))
    }

    /// The same, for a post whose text has been cut into `tokens` already.
    pub fn language_with(&mut self, post: &Post, tokens: &[Cued]) -> Language {
        given(&post.lang).unwrap_or_else(|| self.detect(tokens))
    }

    fn detect(&mut self, tokens: &[Cued]) -> Language {
        Language::from(self.code(tokens)).unwrap_or_default()
    }

    /// Function words settle English against Spanish even in a few words, where letter statistics
    /// often name a third language.
    fn code(&mut self, tokens: &[Cued]) -> &'static str {
        let words = || tokens.iter().filter(|(token, _)| token.kind == Kind::Word);
        let (mut vote, mut length) = (0, 0);
        for (token, cue) in words() {
            vote += i32::from(*self.votes.get(*cue, || {
                normalise(token.text, 2, &mut self.word);
                i8::from(stop_words::is_spanish(&self.word)) - i8::from(stop_words::is_english(&self.word))
            }));
            length += 1;
        }
        if vote < 0 || vote == 0 && length < 8 && words().all(|(token, _)| token.text.is_ascii()) {
            return "en";
        }
        self.words.clear();
        self.words.extend(words().flat_map(|(token, _)| [token.text, " "]));
        match whichlang::detect_language(&self.words) {
            Lang::Eng | Lang::Ita | Lang::Por | Lang::Fra if vote > 0 && length < 8 => "es",
            Lang::Eng if vote > 1 => "es",
            language => code(language),
        }
    }
}

/// The languages of an even sample of posts.
pub struct Languages(Vec<Language>);

impl Languages {
    /// Fewer posts tell too little, and more would take time.
    const SAMPLE: std::ops::Range<usize> = 10..200;

    pub fn of<'a>(posts: impl ExactSizeIterator<Item = &'a Post<'a>>) -> Self {
        let mut detector = Detector::default();
        Languages(subsample::evenly(posts, Self::SAMPLE.end).into_iter().map(|post| detector.language(post)).collect())
    }

    /// The share of the posts that are in one of `wanted`. It is 1 if there are too few to tell.
    pub fn share_in(&self, wanted: &[&str]) -> f32 {
        if self.0.len() < Self::SAMPLE.start {
            return 1.0;
        }
        self.0.iter().filter(|language| wanted.contains(&language.as_str())).count() as f32 / self.0.len() as f32
    }
}

fn given(written: &str) -> Option<Language> {
    let name = written.split(['-', '_']).next().filter(|name| !name.is_empty())?.to_lowercase();
    match name.as_str() {
        "eng" | "english" => Language::from("en").ok(),
        "spa" | "spanish" | "español" => Language::from("es").ok(),
        // Twitter's codes for "unknown" and "no words".
        "und" | "zxx" | "qam" | "qct" | "qht" | "qme" | "qst" => None,
        code => Language::from(code).ok(),
    }
}

#[rustfmt::skip]
fn code(language: Lang) -> &'static str {
    match language {
        Lang::Ara => "ar", Lang::Cmn => "zh", Lang::Deu => "de", Lang::Eng => "en",
        Lang::Fra => "fr", Lang::Hin => "hi", Lang::Ita => "it", Lang::Jpn => "ja",
        Lang::Kor => "ko", Lang::Nld => "nl", Lang::Por => "pt", Lang::Rus => "ru",
        Lang::Spa => "es", Lang::Swe => "sv", Lang::Tur => "tr", Lang::Vie => "vi",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_decides_and_else_the_words() {
        let language =
            |lang: &str, text: &str| Detector::default().language(&Post { lang: lang.into(), ..Post::from_text(text) });
        assert_eq!(&language("es-MX", "the bag is lost"), "es");
        assert_eq!(&language("und", "the bag is lost"), "en");
        assert_eq!(&language("", "@acme se me perdió la maleta"), "es");
        assert_eq!(&language("", "Mein Koffer wurde schon wieder nach München geschickt"), "de");
    }
}
