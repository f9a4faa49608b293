//! Which words can name a topic.

use foldhash::HashSet;

use crate::text::bag::Bags;
use crate::text::is_negation;
use crate::text::lexicon::Lexicon;
use crate::text::memo::cued;
use crate::text::tagger::Tagger;

/// Words that the lexicon rates this strongly say how people feel, not what about.
const FEELING: f32 = 1.7;
/// Verbs and nouns that go with any subject.
const VAGUE: &str = "get got go going went make made take took want need know think say said see let give come try use \
    can could would should may might must thing way lot guy people one time today day im ur rt amp much many thx \
    hour hr hrs minute min wait someone few year week month second last next first new other same more ever really told tell keep put look done";

/// Whether each word of `bags` can name a topic. As a rule it can if it is mostly used as a noun, verb or adjective.
pub fn subjects<'a>(texts: impl Iterator<Item = &'a str>, bags: &mut Bags, entity_words: &HashSet<u32>) -> Vec<bool> {
    let mut votes = vec![0; bags.len()];
    let mut tagger = Tagger::default();
    let mut tags = Vec::new();
    for text in texts {
        let tokens = cued(text);
        tagger.tag(&tokens, &mut tags);
        for ((token, _), tag) in tokens.into_iter().zip(&tags) {
            if let Some(votes) = bags.number(token).and_then(|word| votes.get_mut(word as usize)) {
                *votes += if b"N^VA#".contains(tag) { 1 } else { -1 };
            }
        }
    }
    let (lexicon, vague) = (Lexicon::vader(), bags.of(VAGUE));
    let is_subject = |(word, votes): (u32, i32)| {
        let spelling = bags.word(word);
        let is_feeling =
            lexicon.score(spelling).is_some_and(|score| score.abs() >= FEELING) || spelling.starts_with("thank");
        votes > 0 && !is_feeling && !is_negation(spelling) && !vague.contains(&word) && !entity_words.contains(&word)
    };
    (0..).zip(votes).map(is_subject).collect()
}
