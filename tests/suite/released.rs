//! What released versions stored, which every later one must open whole.

use closecall::store::Project;

use crate::common::{Folder, LABELS, json_lines, number, pick};
use crate::table::Table;

const FORMAT_1: &str = include_str!("../fixtures/format_1.sql");
const FORMAT_2: &str = include_str!("../fixtures/format_2.sql");
const FORMAT_3: &str = include_str!("../fixtures/format_3.sql");

fn project(dump: &str) -> Folder {
    let folder = Folder::new();
    folder.sql().execute_batch(dump).unwrap();
    folder
}

/// With so many more posts that migrating it takes a while.
pub fn large_project_of_format_1() -> Folder {
    let more = "WITH RECURSIVE more(n) AS (SELECT 100 UNION ALL SELECT n + 1 FROM more WHERE n < 20000)
                INSERT INTO posts SELECT n, 1, 0, n, '', 'post ' || n, '', '', '', '', NULL, '' FROM more;
                PRAGMA journal_mode = WAL";
    project(&format!("{FORMAT_1}{more}"))
}

/// All fixtures hold the same posts, decisions, note, audit and settings.
fn opens_whole(folder: &Folder) {
    let posts = folder.rows("export");
    let expected = [
        "1|imported|null|7",
        "2|human|check the date|null",
        "3|duplicate|null|null",
        "4|human|null|null",
        "5|model|null|null",
    ];
    assert_eq!(pick(&posts, "id source note likes"), expected);
    assert_eq!(pick(&posts[..4], "label"), ["positive", "negative", "negative", "irrelevant"]);
    assert_eq!(
        pick(&posts[..1], "entity text author time lang title"),
        ["Acme Air|Lovely crew|ann|2024-03-04T08:07:20Z|en|Crew news"]
    );

    let status = folder.json("status");
    assert_eq!((&status["model"], number(&status["margin"])), (&"logreg".into(), 0.3));
    assert_eq!(folder.rows("queue --audit 4").len(), 2, "its audit is half done");
    assert_eq!(pick(&folder.rows("queue --disagreements"), "opinions"), ["ann: negative, bo: neutral"]);
    let actions = pick(&folder.rows("export --decisions"), "action");
    assert_eq!((actions.len(), &actions[7..]), (9, &["audit", "note"].map(String::from)[..]));
    folder.ok("redo --reviewer ann").says(&["Restored neutral on 5"]);
    assert_eq!(Project::open(&folder.path("closecall.db")).unwrap().guidelines().unwrap(), "Sarcasm is negative.");
}

#[test]
fn a_project_of_format_1_opens_whole_and_undo_reaches_back_into_it() {
    let folder = project(FORMAT_1);
    opens_whole(&folder);
    assert_eq!(folder.query("SELECT chance || ' ' || post FROM audited_posts"), ["1.0 5", "1.0 4", "1.0 3", "1.0 2"]);
    for undone in ["neutral on 5", "irrelevant on 4", "negative on 2"] {
        folder.ok("undo --reviewer ann").says(&[undone]);
    }
    folder.ok("import --undo /data/posts.csv").says(&["2 posts removed, 3 kept"]);
}

#[test]
fn a_project_of_format_2_opens_whole_and_takes_its_export_back() {
    let folder = project(FORMAT_2);
    opens_whole(&folder);
    // With the ids and texts gone, only the keys can find the posts, so a row's key must never change.
    let edited = Table::parse(include_str!("../fixtures/export_2.csv"), ',').keep(&["label", "ref"]).to_csv();
    for folder in [folder, Folder::with("posts.csv", include_str!("../fixtures/posts_2.csv"))] {
        folder.pipe("label --from -", &edited).ok().says(&["Recorded 1 decision"]);
        assert_eq!(folder.exported("label source")[2], "positive|human");
    }
}

#[test]
fn a_project_of_format_3_opens_whole_and_its_log_brings_its_audit_and_note() {
    opens_whole(&project(FORMAT_3));
    let folder = Folder::with("posts.csv", include_str!("../fixtures/posts_2.csv"));
    folder.pipe("label --from -", include_str!("../fixtures/log_3.csv")).ok().says(&["1 audit and 1 note"]);
    assert_eq!(folder.rows("queue --audit 4").len(), 2, "the audit is half done");
}

#[test]
fn processes_that_migrate_one_project_at_once_all_succeed() {
    let folder = large_project_of_format_1();
    folder.all_at_once((100..104).map(|id| format!("label {id} neutral")));
    assert_eq!(folder.count("decisions"), 11);
}

#[test]
fn a_log_of_format_1_merges_and_an_export_of_then_is_refused() {
    let log = include_str!("../fixtures/log_1.csv");
    project(FORMAT_1).pipe("label --from -", log).ok().says(&["Recorded 0 decisions; 7 already there"]);
    let posts = "id,entity,text\n2,Acme Air,Late again\n4,Acme Air,A recipe for soup\n5,Acme Air,Which gate?\n";
    let folder = Folder::with("a.csv", posts);
    folder.pipe("label --from -", log).ok().says(&["Recorded 7"]);
    assert_eq!(folder.standing(), ["2 negative", "2 neutral", "4 irrelevant"]);

    folder.write("old.csv", include_str!("../fixtures/export_1.csv"));
    folder.fails("label --from old.csv", &["old.csv", "no `ref`", "only the edited rows"]);
}

#[test]
fn a_file_from_format_1_keeps_its_flags_and_is_mended_by_new_ones() {
    let folder = project(FORMAT_1);
    folder.write("a.csv", "id,Carrier,text,whole,label\n2,Acme Air,Late again,Late again today,positive\n");
    let path = folder.path("a.csv").canonicalize().unwrap();
    let flags = r#"{"columns":{"entity":"Carrier"},"date_order":null,"ignore_labels":true}"#;
    folder.sql().execute("UPDATE imports SET path = ? WHERE seq = 1", [path.to_str()]).unwrap();
    folder.sql().execute("INSERT INTO settings VALUES ('flags of ' || ?, ?)", (path.to_str(), flags)).unwrap();
    folder.ok("import a.csv --text-column whole").says(&["entity = Carrier", "0 added, 1 already there"]);
    assert_eq!(folder.exported("text label")[1], "Late again today|negative");
}

#[test]
fn model_files_of_version_1_score_as_they_did() {
    let post = r#"{"entity":"Acme","text":"@acme Glorps jamás zeebly frabjo! #glorp 12 http://b.example"}"#;
    for (model, scores) in
        [("blend", [0.4682, 0.2082, 0.3236]), ("cc", [1.4531, -3.0464, 1.0343]), ("logreg", [0.6717, 0.1227, 0.2056])]
    {
        let file = format!("{}/tests/fixtures/{model}_1.model", env!("CARGO_MANIFEST_DIR"));
        let folder = Folder::new();
        folder.write("saved.model", std::fs::read(file).unwrap());
        let found = &json_lines(&folder.pipe("classify --model-file saved.model --format jsonl", post).ok().stdout)[0];
        for (label, score) in LABELS.into_iter().zip(scores) {
            assert!((number(&found["scores"][label]) - score).abs() < 1e-3, "{model}: {found}");
        }
    }
}
