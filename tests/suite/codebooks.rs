//! Codebooks of one's own, and changes to them.

use proptest::prelude::*;

use crate::common::{Folder, made_up_posts, pick, seeded};

const CODEBOOK: &str = "label,description\nbags,Lost luggage\ndelays,Late flights\nfood,Meals\nnone,None of these\n";
const POSTS: &str = "id,text\n1,my suitcase is lost\n2,late again\n3,a cold meal\n4,hello there\n";

/// With the first three posts decided.
fn coded() -> Folder {
    let folder = Folder::new();
    folder.write("codebook.csv", CODEBOOK);
    folder.write("posts.csv", POSTS);
    folder.ok("import posts.csv --codebook codebook.csv");
    folder.pipe("label --from -", "id,label\n1,bags\n2,delays\n3,food\n").ok();
    folder
}

fn codebook(folder: &Folder) -> Vec<String> {
    pick(folder.json("labels").as_array().unwrap(), "key label description")
}

fn decided(folder: &Folder) -> Vec<String> {
    pick(&folder.rows("export --source human"), "id label")
}

fn copy_of(folder: &Folder) -> Folder {
    let copy = Folder::new();
    std::fs::copy(folder.path("closecall.db"), copy.path("closecall.db")).unwrap();
    copy
}

fn send_log(from: &Folder, to: &Folder, format: &str) {
    to.pipe("label --from -", &from.ok(&format!("export --decisions --format {format}")).stdout).ok();
}

#[test]
fn a_bad_codebook_is_refused_with_its_line_and_makes_no_project() {
    let too_many = "label,description\n".to_owned() + &String::from_iter((1..=51).map(|n| format!("l{n},about {n}\n")));
    let faults = [
        ("label,description\na,first\n,second\nc,third\n", "line 3", "name is empty"),
        ("label,description\nLate,first\nb,second\nlate,third\n", "line 4", "twice"),
        ("label,description\na,first\nirrelevant,second\n", "line 3", "every project has"),
        ("label,description\na,first\n", "line 2", "2 to 50"),
        ("label,examples\na,first\nb,second\n", "line 1", "no column \"description\""),
        ("topic,description\na,first\nb,second\n", "line 1", "no column \"label\""),
        (&too_many, "line 52", "limit of 50"),
    ];
    let folder = Folder::new();
    folder.write("posts.csv", POSTS);
    for (content, line, cause) in faults {
        folder.write("bad.csv", content);
        folder.fails("import posts.csv --codebook bad.csv", &["bad.csv", line, cause]);
        assert!(!folder.path("closecall.db").exists(), "{cause}");
    }
}

#[test]
fn a_codebook_as_a_spreadsheet_saves_it_is_the_same_codebook() {
    let folder = Folder::new();
    folder.write("posts.csv", POSTS);
    let saved = CODEBOOK.replace(',', ";").replace("label;description", "Label;Description").replace('\n', "\r\n;\r\n");
    folder.write("codebook.csv", format!("\u{feff}Our codebook;\r\n{saved}"));
    folder.ok("import posts.csv --codebook codebook.csv");
    assert_eq!(codebook(&folder), codebook(&coded()));
}

#[test]
fn any_printable_name_comes_back_from_every_format() {
    let names = ["=SUM(A1)", "Guns, \"ammo\"", "<b>x</b>", "none", "n/a", "3", "😀", "a.b c"];
    let rows = String::from_iter(names.map(|name| format!("\"{}\",\n", name.replace('"', "\"\""))));
    let start = || {
        let folder = Folder::new();
        folder.write("codebook.csv", format!("label,description\n{rows}"));
        folder
    };
    let folder = start();
    folder.write("posts.csv", format!("id,text\n{}", String::from_iter((0..8).map(|id| format!("{id},post {id}\n")))));
    folder.ok("import posts.csv --codebook codebook.csv");
    for (id, name) in names.iter().enumerate() {
        folder.ok(&format!("label {id} {}", shlex::try_quote(name).unwrap()));
    }
    for format in ["csv", "tsv", "jsonl", "xlsx", "parquet", "label-studio", "prodigy"] {
        let other = start();
        folder.ok(&format!("export --format {format} -o {}", other.path("out").display()));
        other.ok("import out --codebook codebook.csv");
        assert_eq!(other.exported("label source"), names.map(|name| format!("{name}|imported")), "{format}");
    }
    assert!(!folder.ok("report --format html").stdout.contains("<b>x"));
}

#[test]
fn polarity_in_other_words_or_renamed_keeps_the_starter() {
    let posts = "id,text\n1,I love it; thank you so much\n2,The worst service ever; awful\n";
    let folder = Folder::new();
    folder.write("posts.csv", posts);
    folder.ok("import posts.csv --labels positivo,neutro,negativo");
    assert_eq!(folder.exported("label"), ["positivo", "negativo"]);

    let folder = Folder::with("posts.csv", posts);
    let margins = folder.exported("margin");
    folder.ok("labels rename negative thumbs-down");
    assert_eq!(folder.exported("label"), ["positive", "thumbs-down"]);
    assert_eq!(folder.exported("margin"), margins);
}

#[test]
fn a_merge_moves_no_key_and_its_undo_gives_each_post_its_own_label() {
    let folder = coded();
    folder.ok("labels merge bags food");
    folder.ok("labels add refunds --description Money");
    assert_eq!(codebook(&folder), ["2|delays|Late flights", "3|food|Meals", "4|none|None of these", "5|refunds|Money"]);
    assert_eq!(decided(&folder), ["1|food", "2|delays", "3|food"]);
    folder.ok("undo").says(&["the new label refunds"]);
    folder.ok("undo").says(&["the merge of bags into food"]);
    assert_eq!((codebook(&folder), decided(&folder)), (codebook(&coded()), decided(&coded())));
}

#[test]
fn a_change_that_cannot_be_made_names_its_cause() {
    let folder = coded();
    folder.fails("labels add BAGS", &["has the label bags already"]);
    folder.fails("labels rename bags food", &["merge them"]);
    folder.fails("labels merge bags bags", &["one label already"]);
    folder.fails("labels rename luggage cases", &["luggage", "bags"]);
    folder.fails("labels describe irrelevant Spam", &["cannot be changed"]);
    assert_eq!(folder.count("codebook_changes"), 0);
}

#[test]
fn an_export_from_before_a_change_brings_back_only_its_edits() {
    let folder = coded();
    let mut table = folder.table("export");
    folder.ok("labels rename bags luggage");
    folder.ok("labels merge food none");
    folder.pipe("label --from -", &table.to_csv()).ok();
    assert_eq!(folder.count("decisions"), 3);
    folder.pipe("label --from -", &table.set(1, "label", "bags").to_csv()).ok();
    assert_eq!(decided(&folder), ["1|luggage", "2|luggage", "3|none"]);
}

#[test]
fn a_log_from_before_a_change_still_merges() {
    let folder = coded();
    let colleague = copy_of(&folder);
    colleague.ok("label 4 bags");
    folder.ok("labels rename bags luggage");
    folder.ok("labels merge luggage none");
    send_log(&colleague, &folder, "csv");
    assert_eq!(decided(&folder), ["1|none", "2|delays", "3|food", "4|none"]);
    folder.ok("undo");
    assert_eq!(decided(&folder), ["1|luggage", "2|delays", "3|food", "4|luggage"]);
}

#[test]
fn a_colleagues_decision_keeps_a_label_whose_adding_was_undone() {
    let folder = coded();
    folder.ok("labels add greetings");
    let colleague = copy_of(&folder);
    colleague.ok("--reviewer bo label 4 greetings");
    folder.ok("undo");
    send_log(&colleague, &folder, "jsonl");
    assert_eq!(decided(&folder)[3], "4|greetings");
}

#[test]
fn a_label_that_has_been_merged_away_takes_no_other_with_it() {
    let folder = coded();
    let colleague = copy_of(&folder);
    folder.ok("labels merge bags delays");
    for line in ["labels merge bags food", "labels rename bags cases", "labels describe bags Cases"] {
        folder.fails(line, &["bags has become delays"]);
    }
    colleague.ok("labels merge bags food");
    send_log(&folder, &colleague, "csv");
    send_log(&colleague, &folder, "csv");
    for copy in [folder, colleague] {
        assert_eq!(decided(&copy), ["1|delays", "2|delays", "3|food"]);
    }
}

#[test]
fn an_audit_outlasts_a_rename_and_a_merge() {
    let folder = Folder::new();
    folder.write("posts.csv", made_up_posts(200, 1));
    folder.ok("import posts.csv --ignore-labels");
    let ids = pick(&folder.rows("queue --audit 60 --seed 1"), "id");
    let answers = ids.iter().zip(["negative", "neutral", "positive"].iter().cycle());
    let answers = String::from_iter(answers.map(|(id, label)| format!("{id},{label}\n")));
    folder.pipe("label --from -", &format!("id,label\n{answers}")).ok();
    let share = |label: &str| crate::common::number(&folder.json("report")["shares"][label]["estimate"]);
    let before = ["negative", "neutral", "positive"].map(share);
    folder.ok("labels rename positive praise");
    folder.ok("labels merge negative neutral");
    assert!((share("praise") - before[2]).abs() < 0.05, "{before:?}");
    assert!((share("neutral") - before[0] - before[1]).abs() < 0.05, "{before:?}");
    assert!(folder.json("report")["shares"]["praise"]["low"].is_number());
}

#[test]
fn an_audit_gives_no_interval_once_there_is_a_label_that_it_lacked() {
    let folder = Folder::new();
    folder.write("posts.csv", made_up_posts(100, 1));
    folder.ok("import posts.csv --ignore-labels");
    let answers =
        String::from_iter(pick(&folder.rows("queue --audit 40"), "id").iter().map(|id| format!("{id},neutral\n")));
    folder.pipe("label --from -", &format!("id,label\n{answers}")).ok();
    let has_interval = || !folder.json("report")["shares"]["neutral"]["low"].is_null();
    folder.ok("labels add mixed").says(&["draw another"]);
    assert!(!has_interval());
    folder.ok("undo");
    assert!(has_interval());
}

#[test]
fn a_label_in_use_outlasts_its_undo_and_blocks_no_earlier_one() {
    let folder = coded();
    folder.ok("labels add greetings");
    folder.ok("--reviewer bo label 4 greetings");
    folder.ok("undo").says(&["it stays"]);
    folder.ok("undo");
    assert_eq!(decided(&folder), ["4|greetings"]);
}

#[test]
fn a_log_finds_its_labels_in_a_project_that_was_started_from_a_later_codebook() {
    let started_with = |labels: &str| {
        let folder = Folder::new();
        folder.write("posts.csv", POSTS);
        folder.ok(&format!("import posts.csv --labels {labels}"));
        folder
    };
    let folder = started_with("women,race");
    for line in ["label 1 women", "labels rename women gender", "labels add women", "label 2 women"] {
        folder.ok(line);
    }
    let colleague = started_with("gender,race");
    send_log(&folder, &colleague, "csv");
    assert_eq!(decided(&colleague), ["1|gender", "2|women"]);

    let other = started_with("gender,race,women");
    other.write("log.csv", folder.ok("export --decisions").stdout);
    other.fails("label --from log.csv", &["log.csv, line 2", "same codebook"]);
    assert_eq!(other.count("codebook_changes"), 0);
}

#[test]
fn a_codebook_file_whose_descriptions_were_edited_is_not_passed_over() {
    let folder = coded();
    folder.ok("labels describe food Drinks");
    folder.ok("import posts.csv --codebook codebook.csv");
    folder.write("codebook.csv", CODEBOOK.replace("Late flights", "Any wait"));
    folder.fails("import posts.csv --codebook codebook.csv", &["delays", "labels describe"]);
}

#[test]
fn a_hunt_lists_the_likeliest_undecided_posts_of_one_label() {
    let posts = made_up_posts(300, 2);
    let (labelled, queued) = posts.split_at(posts.find("\n101,").unwrap());
    let folder = Folder::with("labelled.csv", labelled);
    folder.write("queued.csv", format!("id,entity,text,truth{queued}"));
    folder.ok("import queued.csv --ignore-labels");
    let found = folder.rows("queue --find neutral --limit 30");
    let has_cue = |text: &String| ["tovel", "mimsen", "plonth"].iter().any(|cue| text.contains(cue));
    assert_eq!(pick(&found, "text").into_iter().filter(has_cue).count(), 30);
    assert!(pick(&found, "id").iter().all(|id| id.parse::<usize>().unwrap() > 100));
    folder.fails("queue --find nutral", &["nutral", "neutral"]);
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn copies_that_changed_their_codebooks_apart_agree_after_an_exchange(
        steps in prop::collection::vec((any::<bool>(), 0..6usize, 0..5usize, 0..5usize), 8..16),
    ) {
        let first = coded();
        let second = copy_of(&first);
        let names = ["bags", "delays", "food", "none", "seats"];
        for (is_first, kind, one, other) in steps {
            let (post, one, other) = (other % 4 + 1, names[one], names[other]);
            let line = match kind {
                0 => format!("labels add {one}"),
                1 => format!("labels rename {one} {other}2"),
                2 => format!("labels merge {one} {other}"),
                3 => "undo".into(),
                _ => format!("label {post} {one}"),
            };
            // Some of these are refused, which must do no harm either.
            let ran = if is_first { first.run(&line) } else { second.run(&line) };
            prop_assert!(matches!(ran.status, Some(0 | 1)), "{}", ran.stderr);
        }
        send_log(&first, &second, "csv");
        send_log(&second, &first, "jsonl");
        let names = |folder: &Folder| {
            let mut names = pick(folder.json("labels").as_array().unwrap(), "label by_people");
            names.sort();
            names
        };
        prop_assert_eq!((names(&first), decided(&first)), (names(&second), decided(&second)));
    }
}
