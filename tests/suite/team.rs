//! Several reviewers, on one project and on copies of it.

use crate::common::{DEMO, Folder, LABELS, made_up_posts, number, pick};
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
                pane.sees("decided");
                for key in "123".repeat(5).chars() {
                    pane.press(&key.to_string()).sees(&format!("→ {}", LABELS[key as usize - '1' as usize]));
                }
                pane.sees(" 45 decided");
                assert_eq!(pane.press("q").exit_code(), 0);
            });
        }
    });
    assert_eq!(
        folder.query("SELECT reviewer || ' ' || count(*) FROM decisions GROUP BY reviewer"),
        ["ann 15", "bo 15", "cy 15"]
    );
    assert_eq!(folder.json("status")["sources"]["human"], 45);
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
    folder.ok("status").says(&["on 12 posts (by ann, bo, cy)"]);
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

#[test]
fn a_second_opinion_replaces_no_imported_label() {
    let folder = Folder::with("a.csv", "id,text,label\n1,hello there,positive\n");
    folder.ok("label 1 negative --second-opinion");
    assert_eq!(folder.exported("label source"), ["positive|imported"]);
    assert_eq!(pick(&folder.rows("queue --disagreements"), "opinions"), ["imported: positive, tester: negative"]);
}

#[test]
fn answers_to_a_list_of_second_opinions_replace_nothing() {
    let folder = Folder::with("a.csv", "id,text\n1,hello there\n");
    folder.ok("label 1 positive --reviewer ann");
    let answers = folder.table("queue --second-opinion").add("label").set(0, "label", "neutral").to_csv();
    folder.pipe("label --from -", &answers).ok().says(&["Recorded 1", "disagree on 1 post"]);
    assert_eq!(folder.exported("label"), ["positive"]);
}

#[test]
fn a_scripts_answers_to_that_list_replace_nothing_either() {
    let folder = Folder::with("a.csv", "id,text\n1,hello there\n");
    folder.ok("label 1 positive --reviewer ann");
    assert_eq!(folder.rows("queue --second-opinion --reviewer bo").len(), 1);
    for outcome in ["Kept as 1 second opinion", "1 already there"] {
        folder.pipe("label --from - --reviewer bo", "id,label\n1,neutral\n").ok().says(&[outcome]);
        assert_eq!(folder.exported("label"), ["positive"]);
    }
    folder.ok("label 1 negative --reviewer bo").says(&["as a second opinion"]);
    assert_eq!(folder.exported("label"), ["positive"]);
    folder.pipe("label --from - --reviewer cy", "id,label\n1,negative\n").ok();
    assert_eq!(folder.exported("label"), ["negative"]);
}

#[test]
fn an_old_file_sent_again_reopens_no_settled_disagreement() {
    for settler in ["ann", "cy"] {
        let folder = Folder::with("a.csv", "id,text\n1,hello there\n");
        folder.write("ann.csv", "id,label\n1,negative\n");
        folder.ok("label --from ann.csv --reviewer ann");
        folder.ok("label 1 neutral --second-opinion --reviewer bo");
        folder.ok(&format!("label 1 neutral --settle --reviewer {settler}"));
        folder.run("label --from ann.csv --reviewer ann").says(&["Recorded 0", "1 conflict"]);
        assert_eq!(folder.exported("label"), ["neutral"]);
    }
}

#[test]
fn two_copies_with_one_login_are_two_people() {
    let folder = Folder::with("a.csv", "id,text\n1,one\n2,two\n3,three\n");
    folder.ok("label 3 neutral");
    std::fs::copy(folder.path("closecall.db"), folder.path("other.db")).unwrap();
    folder.ok("label 1 positive");
    for line in ["label 1 negative", "label 2 neutral", "export --decisions -o other.csv"] {
        folder.ok(&format!("{line} --db other.db"));
    }
    folder.ok("label --from other.csv").says(&["Recorded 2 decisions; 1 already there", "disagree on 1 post"]);
    assert!(pick(&folder.rows("queue --disagreements"), "opinions")[0].starts_with("tester: positive, tester@"));
    folder.ok("undo").says(&["positive on 1"]);
    assert_eq!(folder.standing(), ["3 neutral", "1 negative", "2 neutral"]);
}

#[test]
fn logs_find_their_posts_whatever_the_column_flags_and_no_others() {
    let folder = Folder::with("a.csv", "Code,Carrier,text\n7,Acme,late\n8,Orbit,late\n");
    folder.ok("import a.csv --id-column Code --entity-column Carrier --db other.db");
    folder.ok("label 8 neutral --db other.db");
    folder.ok("export --decisions -o log.jsonl --db other.db");
    folder.ok("label --from log.jsonl");
    assert_eq!(folder.exported("Code source"), ["7|duplicate", "8|human"]);

    folder.write("b.csv", "id,entity,text\n8,Orbit,another post\n");
    folder.ok("import b.csv --db third.db");
    folder.fails("label --from log.jsonl --db third.db", &["line 1", "not in this project"]);
}

#[test]
fn a_decision_from_the_year_2200_leaves_the_log_mergeable() {
    let folder = Folder::with("a.csv", "id,text\n1,one\n2,two\n");
    folder.ok("label 1 neutral");
    let mut row = folder.rows("export --decisions").remove(0);
    (row["at"], row["step"]) = ("2200-01-01T00:00:00Z".into(), format!("s{}", 7_258_118_400_000_i64 << 20).into());
    folder.pipe("label --from -", &row.to_string()).ok();
    folder.ok("label 1 positive");
    folder.ok("export --decisions -o log.csv");
    folder.ok("import a.csv --db other.db");
    folder.ok("label --from log.csv --db other.db").says(&["Recorded 3"]);
    assert_eq!(pick(&folder.rows("export --source human --db other.db"), "label"), ["positive"]);
}

/// Ann and Bo agree on three of these four posts, which gives a kappa of 0.5.
const ANNS: &str = "id,label\n1,negative\n2,negative\n3,positive\n4,positive\n";
const BOS: &str = "id,label\n1,negative\n2,negative\n3,positive\n4,negative\n";

fn labelled_by_ann() -> Folder {
    let folder = Folder::with("a.csv", "id,text\n1,one\n2,two\n3,three\n4,four\n5,five\n6,six\n");
    folder.pipe("label --from - --reviewer ann", ANNS).ok();
    folder
}

#[test]
fn kappa_counts_a_files_agreements_with_its_dissent_and_outlasts_reconciling() {
    let folder = labelled_by_ann();
    folder.pipe("label --from - --reviewer cy", ANNS).ok().says(&["Recorded 0 decisions; 4 already there"]);
    for outcome in ["Replaced 1 label that others gave", "Recorded 0"] {
        folder.pipe("label --from - --reviewer bo", BOS).ok().says(&[outcome]);
        assert_eq!(folder.json("status")["agreement"]["kappa"], 0.5);
    }
    folder.ok("label 4 positive --reviewer bo");
    assert_eq!(pick(&[folder.json("status")["agreement"].take()], "kappa disagreements"), ["0.5|0"]);
}

#[test]
fn second_opinions_stay_that_under_the_wrong_name_and_when_they_are_changed() {
    let folder = labelled_by_ann();
    folder.pipe("label --from - --second-opinion --reviewer ann", BOS).ok().says(&["Left out 4 second opinions"]);
    folder.pipe("label --from - --second-opinion --reviewer bo", BOS).ok();
    folder.pipe("label --from - --reviewer bo", &BOS.replace("1,negative", "1,neutral")).ok().says(&["Recorded 1"]);
    assert_eq!(folder.exported("label")[..4], ["negative", "negative", "positive", "positive"]);
    assert_eq!(folder.json("status")["agreement"]["kappa"], 0.5);
}

#[test]
fn a_file_says_how_many_labels_it_replaced_whoever_gave_them_and_however() {
    labelled_by_ann().pipe("label --from - --reviewer ann", BOS).ok().says(&["Changed 1 label on posts"]);

    let folder = Folder::with("a.csv", "id,text\n1,I love it\n2,I hate it\n");
    folder.pipe("label --from - --accept-guesses --reviewer ann", &folder.ok("export").stdout).ok();
    let answers = "id,label\n1,neutral\n2,negative\n";
    folder.pipe("label --from - --reviewer bo", answers).ok().says(&["Replaced 1 label that"]);
}

#[test]
fn corrections_to_an_export_are_disagreements_and_give_no_kappa() {
    let folder = labelled_by_ann();
    let edited = folder.table("export --source human").set(0, "label", "neutral").to_csv();
    folder.pipe("label --from - --reviewer bo", &edited).ok();
    assert_eq!(pick(&[folder.json("status")["agreement"].take()], "kappa disagreements"), ["null|1"]);
}

fn send_log(folder: &Folder, from: &str, to: &str) {
    let log = folder.ok(&format!("export --decisions --db {from}")).stdout;
    folder.pipe(&format!("label --from - --db {to}"), &log).ok();
}

#[test]
fn a_reviewer_stays_one_person_through_copies_of_the_project() {
    let folder = labelled_by_ann();
    std::fs::copy(folder.path("closecall.db"), folder.path("bo.db")).unwrap();
    folder.ok("label 5 neutral --reviewer ann");
    folder.ok("label 6 neutral --reviewer bo --db bo.db");
    send_log(&folder, "closecall.db", "bo.db");
    send_log(&folder, "bo.db", "closecall.db");
    assert_eq!(folder.json("status --db bo.db")["agreement"]["reviewers"], 2);
    assert_eq!(pick(&folder.rows("export --db bo.db"), "decided_by")[3..], ["ann", "ann", "bo"]);
    assert_eq!(folder.rows("queue --second-opinion --reviewer bo").len(), 5);
}

#[test]
fn settlements_that_clash_leave_the_disagreement_open() {
    let folder = labelled_by_ann();
    folder.ok("label 1 neutral --reviewer bo");
    std::fs::copy(folder.path("closecall.db"), folder.path("bo.db")).unwrap();
    folder.ok("label 1 negative --settle --reviewer ann");
    folder.ok("label 1 positive --settle --reviewer bo --db bo.db");
    send_log(&folder, "bo.db", "closecall.db");
    assert_eq!(folder.rows("queue --disagreements").len(), 1);
    folder.ok("label 1 negative --settle --reviewer ann");
    assert!(folder.rows("queue --disagreements").is_empty());
}
