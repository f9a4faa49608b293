//! `export --split`.

use std::collections::HashSet;

use serde_json::Value;

use crate::common::{Folder, json_lines, made_up_posts, number, pick};

/// 400 posts with no labels, and a retweet of each of the first 100.
fn project() -> Folder {
    let posts = made_up_posts(400, 1);
    let retweet = |row: &str| format!("9000{}\n", row.replacen(",the ", ",RT @ann: http://t.example/1 the ", 1));
    let folder = Folder::new();
    folder.write("a.csv", posts.clone() + &String::from_iter(posts.lines().skip(1).take(100).map(retweet)));
    folder.ok("import a.csv --ignore-labels");
    folder
}

/// Labels the posts that a command lists, and returns their ids.
fn answer(folder: &Folder, list: &str) -> HashSet<String> {
    let ids = pick(&folder.rows(list), "id");
    let rows = String::from_iter(ids.iter().map(|id| format!("{id},neutral\n")));
    folder.pipe("label --from -", &format!("id,label\n{rows}")).ok();
    ids.into_iter().collect()
}

/// Checks that no text is on both sides, and returns the training and test rows.
fn split(folder: &Folder, flags: &str, says: &str) -> [Vec<Value>; 2] {
    folder.ok(&format!("export --split out --format jsonl {flags}")).says(&[says]);
    assert!(folder.read("out/README.md").contains(says));
    let parts = ["train", "test"].map(|part| json_lines(&folder.read(&format!("out/{part}.jsonl"))));
    let [train, test] = parts.each_ref().map(|rows| {
        HashSet::<String>::from_iter(
            pick(rows, "text").iter().map(|text| text.replace("RT @ann: http://t.example/1 ", "")),
        )
    });
    assert!(!train.is_empty() && !test.is_empty() && train.is_disjoint(&test));
    parts
}

#[test]
fn the_test_file_has_only_read_posts_and_says_if_they_are_no_random_sample() {
    let folder = project();
    folder.fails("export --split out", &["a person has read"]);
    let read = answer(&folder, "queue --all --limit 100");
    let [_, test] = split(&folder, "", "not a random sample");
    assert!(pick(&test, "id").iter().all(|id| read.contains(id)));
    assert_eq!(split(&folder, "", "not a random sample")[1], test);
    assert_ne!(split(&folder, "--seed 1", "not a random sample")[1], test);
    let [train, _] = split(&folder, "--source human", "not a random sample");
    assert!(pick(&train, "source").iter().all(|source| source == "human"));
}

#[test]
fn an_audit_becomes_the_test_file_with_its_weights() {
    let folder = project();
    let audited = answer(&folder, "queue --audit 80");
    let [_, test] = split(&folder, "", "is a random sample");
    assert_eq!(HashSet::from_iter(pick(&test, "id")), audited);
    let mean_weight = test.iter().map(|row| number(&row["weight"])).sum::<f64>() / test.len() as f64;
    assert!((mean_weight - 1.0).abs() < 0.01);
}

#[test]
fn the_audits_of_two_weeks_make_one_test_file() {
    let folder = project();
    let first = answer(&folder, "queue --audit 80 --seed 1");
    folder.pipe("import -", &String::from_iter((0..200).map(|n| format!("a post of the second week {n}\n")))).ok();
    answer(&folder, "queue --all --limit 100");
    let second = answer(&folder, "queue --audit 80 --seed 1");
    let [_, test] = split(&folder, "", "is a random sample");
    assert!(HashSet::from_iter(pick(&test, "id")).is_superset(&(&first | &second)));
}

#[test]
fn an_audit_with_gaps_is_not_called_random() {
    let folder = project();
    let drawn = pick(&folder.rows("queue --audit 80"), "id");
    let rows = drawn.chunks(8).flat_map(|ids| &ids[1..]).map(|id| format!("{id},neutral\n"));
    folder.pipe("label --from -", &format!("id,label\n{}", String::from_iter(rows))).ok();
    split(&folder, "", "lacks 10 posts");
}

#[test]
fn the_card_never_replaces_another_readme() {
    let folder = Folder::with("a.csv", made_up_posts(50, 1));
    folder.write("README.md", "mine");
    folder.fails("export --split .", &["README.md"]);
    assert_eq!(folder.read("README.md"), "mine");
}
