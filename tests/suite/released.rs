//! What released versions stored, which every later one must open whole.

use closecall::store::Project;

use crate::common::{Folder, LABELS, json_lines, number, pick};

#[test]
fn a_project_of_format_1_opens_whole() {
    let folder = Folder::new();
    folder.sql().execute_batch(include_str!("../fixtures/format_1.sql")).unwrap();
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
    assert_eq!(folder.rows("export --decisions").len(), 7);
    folder.ok("redo --reviewer ann").says(&["Restored neutral on 5"]);
    assert_eq!(Project::open(&folder.path("closecall.db")).unwrap().guidelines().unwrap(), "Sarcasm is negative.");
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
