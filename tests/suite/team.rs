//! Several reviewers, on one project and on copies of it.

use crate::common::{DEMO, Folder, made_up_posts, number, pick};
use crate::terminal::Terminal;

#[test]
fn three_panes_at_once_share_no_post_and_lose_no_decision() {
    let folder = Folder::with("posts.tsv", DEMO);
    folder.ok("train --margin 2");
    std::thread::scope(|scope| {
        for reviewer in ["ann", "bo", "cy"] {
            let folder = &folder;
            scope.spawn(move || {
                let mut pane = Terminal::closecall(folder, &format!("review --reviewer {reviewer}"));
                pane.sees("decided").press(&"123".repeat(10)).sees(" 90 decided");
                assert_eq!(pane.press("q").exit_code(), 0);
            });
        }
    });
    assert_eq!(
        folder.query("SELECT reviewer || ' ' || count(*) FROM decisions GROUP BY reviewer"),
        ["ann 30", "bo 30", "cy 30"]
    );
    assert_eq!(folder.json("status")["sources"]["human"], 90);
}

#[test]
fn scripts_writing_at_once_are_never_locked_out() {
    let folder = Folder::with("a.csv", made_up_posts(30, 1));
    folder.all_at_once((1..=12).map(|id| format!("label {id} irrelevant")));
    assert_eq!(folder.json("status")["labels"]["irrelevant"], 12);
}

#[test]
fn logs_merge_to_the_same_result_in_any_order_and_any_number_of_times() {
    let folder = Folder::new();
    folder.write("a.csv", "id,entity,text\n1,@e,one\n2,@e,two\n3,@e,three\n4,@e,four\n");
    let work = [
        ("ann", ["label 1 positive", "label 2 negative", "label 3 neutral", "undo"]),
        ("bo", ["label 2 positive", "label 4 neutral", "undo", "redo"]),
    ];
    for ((name, steps), format) in work.into_iter().zip(["csv", "jsonl"]) {
        let export = format!("export --decisions --format {format} -o {name}.log");
        ["import a.csv"]
            .iter()
            .chain(&steps)
            .chain([&&*export])
            .for_each(|step| drop(folder.ok(&format!("{step} --db {name}.db --reviewer {name}"))));
    }
    folder.ok("label --from bo.log --db ann.db").says(&["Recorded 4 decisions", "disagree on 1 post"]);
    folder.ok("label --from ann.log --db bo.db");
    folder.ok("import a.csv");
    ["bo", "ann", "bo"].iter().for_each(|name| drop(folder.ok(&format!("label --from {name}.log"))));

    let state = |db: &str| {
        ["export", "export --decisions", "queue --disagreements"]
            .map(|line| folder.ok(&format!("{line} --db {db}")).stdout)
    };
    assert_eq!(state("ann.db"), state("bo.db"));
    assert_eq!(state("ann.db"), state("closecall.db"));
    assert_eq!(folder.exported("source"), ["human", "human", "model", "human"]);
    assert_eq!(pick(&folder.rows("queue --disagreements"), "id opinions"), ["2|ann: negative, bo: positive"]);
    folder.ok("label 2 neutral --settle");
    assert_eq!((folder.rows("queue --disagreements").len(), folder.exported("label")[1].as_str()), (0, "neutral"));
}

/// The figures are those of scikit-learn's `cohen_kappa_score` and of the `krippendorff` package.
#[test]
fn agreement_matches_the_reference_libraries() {
    let folder = Folder::with(
        "a.csv",
        "id,text\n".to_owned() + &String::from_iter((0..12).map(|id| format!("{id},post {id}\n"))),
    );
    for (reviewer, labels, flags) in [
        ("ann", "--00++-0+x0-", ""),
        ("bo", "-000+--0+x+-", "--second-opinion"),
        ("cy", "--0++ -  00 ", "--second-opinion"),
    ] {
        let name = |sign| ["negative", "neutral", "positive", "irrelevant", ""]["-0+x ".find(sign).unwrap()];
        let rows = String::from_iter(labels.chars().enumerate().map(|(id, sign)| format!("{id},{}\n", name(sign))));
        folder.pipe(&format!("label --from - --reviewer {reviewer} {flags}"), &format!("id,label\n{rows}")).ok();
    }
    let agreement = &folder.json("status")["agreement"];
    assert!((number(&agreement["pairs"][0]["kappa"]) - 0.647058823529).abs() < 1e-9, "{agreement}");
    assert!((number(&agreement["alpha"]) - 0.565826330532).abs() < 1e-9, "{agreement}");
    assert_eq!(folder.exported("label")[1], "negative", "a second opinion replaces nothing");
}

#[test]
fn a_second_opinion_is_blind() {
    let folder = Folder::with("a.csv", "id,text\n1,hello there\n2,not labelled\n");
    folder.ok("label 1 positive --reviewer ann");
    let mut pane = Terminal::closecall(&folder, "review --second-opinion");
    assert!(["ann", "Margin"].iter().all(|secret| !pane.sees("hello there").sees("q quit").screen().contains(secret)));
    pane.press("\r").sees("labelled blind").press("1").sees("No posts wait");
    assert_eq!(folder.json("status")["agreement"]["disagreements"], 1);
}

#[test]
fn processes_that_create_one_project_at_once_all_succeed() {
    for _ in 0..4 {
        let folder = Folder::new();
        (0..4).for_each(|file| folder.write(&format!("{file}.txt"), format!("post {file}\n")));
        folder.all_at_once((0..4).map(|file| format!("import {file}.txt")));
        assert_eq!(folder.json("status")["posts"], 4);
    }
}
