//! Steps on a single word.

/// Writes `word` into `out` in lower case, with runs of one character cut to `longest_run`.
pub fn normalise(word: &str, longest_run: usize, out: &mut String) {
    out.clear();
    if word.is_ascii()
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
            '’' => push('\''),
            _ if letter.is_ascii() => push(letter.to_ascii_lowercase()),
            _ => letter.to_lowercase().for_each(&mut push),
        }
    }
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
