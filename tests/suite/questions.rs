//! A second question, asked where the first has a given label.

use crate::common::{Folder, number, pick};
use crate::terminal::Terminal;

const POSTS: &str = "id,entity,text,label
1,Acme,my suitcase is lost,negative
2,Acme,late again,negative
3,Zenith,three hours late,negative
4,Zenith,lovely crew,positive
";

fn asked() -> Folder {
    let folder = Folder::with("posts.csv", POSTS);
    folder.ok("question add reason --labels bags,delays --when negative");
    folder
}

fn answered() -> Folder {
    let folder = asked();
    folder.pipe("label --question reason --from -", "id,label\n1,bags\n2,delays\n3,delays\n").ok();
    folder
}

#[test]
fn it_has_its_own_queue_and_undo_and_a_column_in_the_export() {
    let folder = asked();
    folder.ok("label --question reason 1 bags");
    folder.ok("label 4 neutral");
    let mut queue = pick(&folder.rows("queue --all --question reason"), "id");
    queue.sort();
    assert_eq!(queue, ["2", "3"]);
    assert_eq!(
        folder.exported("label reason_source"),
        ["negative|human", "negative|model", "negative|model", "neutral|null"]
    );
    assert_eq!(folder.exported("reason")[0], "bags");
    folder.ok("undo --question reason").says(&["bags"]);
    assert_eq!(folder.exported("label source reason_source")[..1], ["negative|imported|model"]);
    assert_eq!(folder.exported("label")[3], "neutral");
}

#[test]
fn an_answer_is_left_out_while_the_first_label_is_another_and_is_not_lost() {
    let folder = answered();
    folder.ok("label 1 neutral");
    assert_eq!(folder.exported("reason"), ["null", "delays", "delays", "null"]);
    folder.ok("undo");
    assert_eq!(folder.exported("reason reason_source")[0], "bags|human");
}

#[test]
fn the_report_crosses_it_with_the_first_question_and_the_entity() {
    let crossed = &answered().json("report")["questions"]["reason"];
    assert_eq!(crossed["by_label"], serde_json::json!({"negative": {"bags": 1, "delays": 2, "irrelevant": 0}}));
    let entities = &crossed["by_entity"];
    assert_eq!([&entities["Acme"]["bags"], &entities["Acme"]["delays"], &entities["Zenith"]["delays"]], [1, 1, 1]);
}

#[test]
fn one_log_carries_the_question_and_its_answers_to_a_colleague() {
    let (folder, colleague) = (answered(), Folder::with("posts.csv", POSTS));
    colleague.pipe("label --from -", &folder.ok("export --decisions").stdout).ok();
    assert_eq!(colleague.exported("reason reason_source"), ["bags|human", "delays|human", "delays|human", "null|null"]);
}

#[test]
fn two_questions_that_colleagues_gave_one_name_both_keep_their_answers() {
    let (folder, colleague) = (answered(), Folder::with("posts.csv", POSTS));
    colleague.ok("question add reason --labels crew,price --when positive");
    colleague.ok("label --question reason 4 crew");
    folder.pipe("label --from -", &colleague.ok("export --decisions").stdout).ok().says(&["reason, reason 3"]);
    let rows = folder.rows("export");
    assert_eq!([&rows[0]["reason"], &rows[3]["reason 3"]], ["bags", "crew"]);
}

#[test]
fn a_pane_leaves_a_question_whose_adding_is_undone() {
    let folder = asked();
    let mut pane = Terminal::closecall(&folder, "review --question reason");
    pane.sees("· reason ·");
    folder.ok("undo").says(&["the new question reason"]);
    pane.sees("reason has been undone").sees("4 labelled in their file");
}

#[test]
fn a_file_of_one_question_is_no_answer_to_another() {
    let folder = Folder::with("posts.csv", POSTS);
    for name in ["sarcasm", "spam"] {
        folder.ok(&format!("question add {name} --labels yes,no"));
    }
    let mut table = folder.table("export --question sarcasm");
    let edited = if table.get(0, "label") == "yes" { "no" } else { "yes" };
    folder.write("edited.csv", table.set(0, "label", edited).to_csv());
    folder.fails("label --question spam --from edited.csv", &["edited.csv", "question"]);
    assert_eq!(folder.count("decisions"), 0);
    folder.ok("label --question sarcasm --from edited.csv");
    assert_eq!(folder.exported("sarcasm sarcasm_source spam_source")[0], format!("{edited}|human|model"));
    assert_eq!(folder.count("decisions"), 1);
}

#[test]
fn a_question_that_cannot_be_asked_names_its_cause() {
    let folder = asked();
    folder.fails("question add Reason --labels a,b", &["already"]);
    folder.fails("question add margin --labels a,b", &["column name"]);
    folder.fails("question add why --labels a,b --when angry", &["--when", "angry"]);
    folder.fails("status --question why", &["why", "label, reason"]);
}

#[test]
fn audited_shares_are_of_the_posts_that_it_still_applies_to() {
    let rows =
        |ids: std::ops::Range<usize>, cell: &str| String::from_iter(ids.map(|id| format!("{id},post {id},{cell}\n")));
    let folder =
        Folder::with("posts.csv", format!("id,text,label\n{}{}", rows(0..7, "positive"), rows(7..407, "negative")));
    folder.ok("question add reason --labels bags,delays --when negative");
    let drawn = pick(&folder.rows("queue --question reason --audit 100 --seed 1"), "id");
    let truth = |id: &String| format!("{id},{}\n", if id.parse::<usize>().unwrap() < 207 { "bags" } else { "delays" });
    folder
        .pipe("label --question reason --from -", &format!("id,label\n{}", String::from_iter(drawn.iter().map(truth))))
        .ok();
    folder
        .pipe("label --from -", &format!("id,text,label\n{}{}", rows(0..7, "negative"), rows(7..207, "neutral")))
        .ok();

    let report = folder.json("report --question reason");
    assert_eq!([&report["posts"], &report["outside_audit"]], [207, 7]);
    assert!(number(&report["shares"]["delays"]["estimate"]) > 0.9, "{}", report["shares"]);
}
