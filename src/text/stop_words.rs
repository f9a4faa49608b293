//! English and Spanish function words. Negations are not among them: they carry polarity.

use std::sync::LazyLock;

use foldhash::HashSet;

const ENGLISH: &str = "a about after all am an and any are as at be because been before being between both by \
    did do does doing during each for from had has have having he her here hers herself him himself his how i \
    i'd i'll i'm i've if in into is it it's its itself me my myself of on or other our ours ourselves own she \
    such than that that's the their theirs them themselves then there these they they're this those through to \
    until us was we we're were what when where which while who whom will with you you're your yours yourself";

const SPANISH: &str = "a al algo ante antes aquí como con cual cuando de del desde donde durante e el él ella \
    ellas ellos en entre era eran es esa esas ese eso esos esta está están estar estas este esto estos estoy \
    fue fueron ha han hasta hay he la las le les lo los me mi mí mis nos nosotros nuestra nuestro o os otra otro \
    para por porque que qué quien se ser sido sobre son soy su sus también te ti tu tú tus un una unas uno unos \
    y ya yo";

static WORDS: LazyLock<[HashSet<&str>; 2]> =
    LazyLock::new(|| [ENGLISH, SPANISH].map(|list| list.split_whitespace().collect()));

pub fn is_english(word: &str) -> bool {
    WORDS[0].contains(word)
}

pub fn is_spanish(word: &str) -> bool {
    WORDS[1].contains(word)
}
