//! Steps on a single word.

/// Writes `word` into `out` in lower case, with runs of one character cut to `longest_run`.
pub fn normalise(word: &str, longest_run: usize, out: &mut String) {
    out.clear();
    if word.bytes().all(|byte| byte.is_ascii() && byte != b'`')
        && word.as_bytes().windows(2).filter(|pair| pair[0].eq_ignore_ascii_case(&pair[1])).count() < longest_run
    {
        out.push_str(word);
        return out.make_ascii_lowercase();
    }
    let (mut last, mut run) = ('\0', 0);
    let mut push = |letter: char| {
        run = if letter == last { run + 1 } else { 1 };
        last = letter;
        if run <= longest_run {
            out.push(letter);
        }
    };
    for letter in word.chars() {
        match letter {
            _ if is_apostrophe(letter) => push('\''),
            // Unicode's bold, italic and other mathematical alphabets, of 26 capitals and 26 small letters each.
            '\u{1d400}'..='\u{1d6a3}' => push(char::from(b'a' + ((u32::from(letter) - 0x1d400) % 26) as u8)),
            'Ａ'..='Ｚ' | 'ａ'..='ｚ' => {
                push(char::from(b'a' + ((u32::from(letter) - u32::from('Ａ')) % 32) as u8))
            }
            _ if letter.is_ascii() => push(letter.to_ascii_lowercase()),
            _ => letter.to_lowercase().for_each(&mut push),
        }
    }
}

/// Whether it is one of the signs that people type in place of `'`.
#[inline]
pub(super) fn is_apostrophe(sign: char) -> bool {
    matches!(sign, '’' | '‘' | '`' | '´' | 'ʼ')
}

/// The words of a tag such as `WorstServiceEver`. One with no capital after a small letter is one word.
pub fn camel_case_words(mut tag: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let starts_word = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
        let word;
        (word, tag) = tag.split_at(tag.as_bytes().windows(2).position(starts_word).map_or(tag.len(), |at| at + 1));
        Some(word).filter(|word| !word.is_empty())
    })
}

/// Whether a normalised English or Spanish word negates what follows it.
#[rustfmt::skip]
pub fn is_negation(word: &str) -> bool {
    word.ends_with("n't") || matches!(word,
        "no" | "not" | "never" | "nothing" | "nobody" | "none" | "nor" | "neither" | "nowhere" | "without"
        | "cannot" | "cant" | "dont" | "doesnt" | "didnt" | "isnt" | "wasnt" | "arent" | "werent" | "wont"
        | "aint" | "wouldnt" | "couldnt" | "shouldnt" | "hasnt" | "havent"
        | "nunca" | "jamás" | "jamas" | "nada" | "nadie" | "ni" | "sin" | "tampoco" | "ningún" | "ninguna")
}
