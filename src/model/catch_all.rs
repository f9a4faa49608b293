//! Labels such as `other`, which say only what a post is not.

use crate::label::Labels;

/// Whole names, in lower case and with spaces between their words.
const NAMES: &str = "other,others,none,neither,no,not,false,unclear,unknown,unsure,unspecified,uncategorised,\
    uncategorized,misc,miscellaneous,general,rest,neutral,unrelated,off topic,offtopic,n a,na,not applicable,\
    can t tell,cannot tell,no stance,no opinion,no emotion,no topic,no reason,\
    otro,otros,otra,ninguno,ninguna,outro,outros,nenhum,altro,nessuno,autre,autres,aucun,andere,sonstiges,keine";
/// How a name or a description may start.
const OPENINGS: [&str; 6] =
    ["none of ", "neither ", "anything else", "everything else", "something else", "any other "];

/// The classes that are catch-alls, or none if every class would be one. Polarity's neutral does not count, because the
/// starter scores it.
pub fn classes(labels: &Labels) -> Vec<usize> {
    let names = Vec::from_iter(labels.names().iter().map(|name| plain(name)));
    let is_catch_all = |&class: &usize| {
        let name = &names[class];
        let denied = ["not ", "non ", "no "].iter().find_map(|word| name.strip_prefix(word));
        let description = plain(labels.description(class));
        NAMES.split(',').any(|other| other == name)
            || name.starts_with("other ")
            || denied.is_some_and(|denied| names.len() == 2 || names.iter().any(|other| other == denied))
            || OPENINGS.iter().any(|opening| name.starts_with(opening) || description.starts_with(opening))
    };
    let is_polar = |class: &usize| labels.polarity().is_some_and(|classes| classes.contains(class));
    let classes = Vec::from_iter((0..names.len()).filter(|class| !is_polar(class)).filter(is_catch_all));
    if classes.len() < names.len() { classes } else { Vec::new() }
}

fn plain(text: &str) -> String {
    let words = text.split(|sign: char| !sign.is_alphanumeric()).filter(|word| !word.is_empty());
    Vec::from_iter(words).join(" ").to_lowercase()
}
