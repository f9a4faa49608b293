//! closecall's own files, edited in a spreadsheet or a labelling program and handed back.

use serde_json::{Value, json};

use crate::common::{Folder, LABELS, Ran, json_lines, made_up_posts, pick, zipped};
use crate::table::Table;

const POSTS: &str = "id,entity,text\n1,A,I love it\n2,A,I hate it\n3,A,@acme I love you\n";

fn queued(posts: usize) -> Folder {
    let folder = Folder::new();
    folder.write("a.csv", made_up_posts(posts, 1));
    folder.ok("import a.csv --ignore-labels");
    folder
}

fn hand_back(folder: &Folder, table: &Table, flags: &str) -> Ran {
    folder.write("back.csv", table.to_csv());
    folder.run(&format!("label --from back.csv {flags}"))
}

#[track_caller]
fn is_refused(folder: &Folder, table: &Table, cause: &str) {
    let (before, ran) = (folder.standing(), hand_back(folder, table, ""));
    assert_eq!((ran.status, folder.standing()), (Some(1), before), "{}", ran.stdout);
    ran.says(&["back.csv", cause]);
}

#[test]
fn a_listed_guess_counts_only_once_it_is_edited_or_accepted() {
    for list in ["queue --all", "classify a.csv", "export", "queue --all --format jsonl"] {
        let folder = Folder::with("a.csv", POSTS);
        let table = folder.ok(list).stdout;
        folder.ok("label 3 neutral");
        folder.pipe("label --from -", &table).ok().says(&["Recorded 0", "3 rows", "--accept-guesses"]);
        let edited = table.replace(",negative,", ",neutral,").replace(":\"negative\"", ":\"neutral\"");
        folder.pipe("label --from -", &edited).ok().says(&["Recorded 1"]);
        folder.pipe("label --from - --accept-guesses", &table).ok().says(&["Recorded 1", "2 conflicts"]);
        assert_eq!(folder.exported("label source"), ["positive|human", "neutral|human", "neutral|human"], "{list}");
        assert_eq!(folder.query("SELECT how FROM decisions ORDER BY post"), ["accepted", "edited", "read"]);
    }
}

#[test]
fn the_same_sheet_twice_records_its_edits_once_and_no_duplicate() {
    let folder = Folder::with("a.csv", "id,text\n1,The soup was cold\n2,RT @a: The soup was cold\n");
    folder.ok("label 1 positive");
    let mut table = folder.table("export");
    table.set(0, "label", "negative");
    hand_back(&folder, &table, "").ok().says(&["Recorded 1"]);
    hand_back(&folder, &table, "").ok().says(&["Recorded 0", "1 already there"]);
    assert_eq!(folder.exported("label source"), ["negative|human", "negative|duplicate"]);
}

#[test]
fn edits_count_where_the_scores_are_tied() {
    let folder = Folder::new();
    folder.write("a.csv", POSTS);
    folder.ok("import a.csv --labels food,travel,other");
    let mut table = folder.table("export");
    table.set(0, "label", "food").set(2, "label", "Travel");
    hand_back(&folder, &table, "").ok().says(&["Recorded 2"]);
    assert_eq!(folder.standing(), ["1 food", "3 travel"]);
}

#[test]
fn an_edit_of_a_post_that_was_decided_since_is_a_conflict() {
    let folder = Folder::with("a.csv", "id,text,label\n1,one,\n2,two,\n3,three,positive\n4,I hate it,\n");
    folder.ok("label 1 negative");
    let mut table = folder.table("export");
    table.set(0, "label", "positive").set(2, "label", "neutral").set(3, "label", "positive");
    ["1", "3"].iter().for_each(|id| drop(folder.ok(&format!("label {id} neutral --reviewer bo"))));
    let says =
        ["Recorded 1 decision; 1 already there", "1 conflict", "line 2: 1 is neutral now, and positive in the file"];
    hand_back(&folder, &table, "").ok().says(&says);
    hand_back(&folder, &table, "--settle").ok().says(&["1 conflict"]);
    assert_eq!(folder.exported("label")[0], "neutral");
}

#[test]
fn a_row_may_go_back_to_a_label_that_it_once_had_and_an_undone_one_stays_undone() {
    let folder = Folder::with("a.csv", POSTS);
    ["1 neutral", "1 negative", "2 neutral"].iter().for_each(|words| drop(folder.ok(&format!("label {words}"))));
    let mut table = folder.table("export");
    folder.ok("undo");
    hand_back(&folder, table.set(0, "label", "neutral"), "").ok().says(&["Recorded 1"]);
    assert_eq!(folder.exported("label source")[..2], ["neutral|human", "negative|model"]);
}

#[test]
fn recoded_labels_are_no_edits_and_no_import_takes_them() {
    let folder = Folder::with("a.csv", "id,text\n1,I love it\n2,I hate it\n3,The train is at noon\n");
    for (codes, flags) in [
        (["-1", "0", "1"], ""),
        (["NEG", "NEU", "POS"], ""),
        (["0", "1", "2"], "--label-map 0=negative,1=neutral,2=positive"),
    ] {
        let mut table = folder.table("export");
        table.recode(codes).delete("source").delete("scores.neutral");
        hand_back(&folder, &table, flags).ok().says(&["Recorded 0", "3 rows"]);
        folder
            .ok(&format!("import back.csv --db {}.db {flags}", codes[0].replace('-', "m")))
            .says(&["3 posts with a label"]);
    }
    folder.write("own.csv", folder.table("export").recode(["bad", "meh", "good"]).to_csv());
    folder.ok("import own.csv --db own.db --labels bad,meh,good");
    for project in ["m1", "NEG", "0", "own"] {
        assert_eq!(folder.json(&format!("status --db {project}.db"))["sources"]["model"], 3, "{project}");
    }
}

#[test]
fn an_export_that_has_lost_its_ref_is_refused_whole() {
    let folder = queued(200);
    let mut table = folder.table("export");
    (0..5).for_each(|row| _ = table.set(row, "label", "irrelevant"));
    is_refused(&folder, table.delete("ref"), "line 2 has the columns of one, and no `ref`");
    assert_eq!(Folder::with("b.csv", table.to_csv()).json("status")["sources"]["imported"], 0);

    // Today's model is no evidence, so retraining hides nothing.
    folder.ok("train --model cc");
    is_refused(&folder, table.keep(&["id", "label"]), "195 of its rows repeat the guesses of one");
    let mut filtered = table.clone();
    filtered.rows.retain(|row| row[1] == "neutral");
    is_refused(&folder, &filtered, "--accept-guesses");

    folder.ok("label 9 irrelevant");
    hand_back(&folder, &table, "--accept-guesses").ok().says(&["Recorded 199", "1 conflict"]);
}

#[test]
fn a_list_that_has_lost_its_ref_is_refused_too() {
    let folder = queued(200);
    is_refused(&folder, folder.table("classify a.csv").delete("ref"), "no `ref`");
    is_refused(&folder, folder.table("queue --all").keep(&["id", "label"]), "repeat the guesses");
    folder.ok("export -o run.dat --entity Acme --close-calls");
    folder.fails("label --from run.dat", &["RepLab"]);
}

#[test]
fn true_answers_and_answers_to_an_audit_go_through() {
    let folder = queued(200);
    let mut guesses = folder.table("export");
    let drawn = pick(&folder.rows("queue --audit 60"), "id");
    guesses.keep(&["id", "label"]).rows.retain(|row| drawn.contains(&row[0]));
    hand_back(&folder, &guesses, "").ok().says(&["Recorded 60"]);
    folder.ok("undo");
    folder.ok("label --from a.csv").says(&["Recorded 200"]);
    folder.ok("label --from a.csv").says(&["Recorded 0", "200 already there"]);
}

#[test]
fn a_changed_or_misplaced_ref_is_refused() {
    let folder = Folder::with("a.csv", POSTS);
    let mut table = folder.table("export");
    let refs = [0, 1].map(|row| table.get(row, "ref").to_owned());
    let mut misplaced = table.clone();
    misplaced.set(0, "ref", &refs[1]);
    is_refused(&folder, misplaced.clone().delete("id"), "only some of the columns sorted");
    is_refused(&folder, misplaced.delete("text"), "only some of the columns sorted");
    is_refused(&folder, misplaced.set(0, "id", "5.70306E+17"), "only some of the columns sorted");
    is_refused(&folder, table.clone().keep(&["id", "label", "ref"]).set(1, "ref", ""), "line 3 has none");
    is_refused(&folder, table.keep(&["id", "label", "ref"]).set(0, "ref", &refs[0][..25]), "no `ref`");
}

#[test]
fn rounded_ids_need_the_ref_in_every_list() {
    let folder = Folder::with("a.csv", "id,text\n570306133677760513,same\n570306133677760514,same\n");
    let mut audit = folder.table("queue --audit 2");
    let expected = format!("{} neutral", audit.get(1, "id"));
    audit.add("label").set(1, "label", "neutral").set(0, "id", "5.70306E+17").set(1, "id", "5.70306E+17");
    is_refused(&folder, audit.clone().delete("ref"), "a spreadsheet has rounded it");
    hand_back(&folder, &audit, "").ok();
    assert_eq!((folder.standing(), folder.query("SELECT how FROM decisions")), (vec![expected], vec!["blind".into()]));
}

#[test]
fn a_column_that_is_added_to_an_export_may_be_a_copy_of_its_guesses() {
    let folder = Folder::with("a.csv", POSTS);
    let mut table = folder.table("export");
    table.add("checked").set(0, "checked", "positive").set(2, "checked", "irrelevant");
    hand_back(&folder, &table, "").ok().says(&["Recorded 0", "--label-column"]);
    hand_back(&folder, &table, "--label-column checked").ok().says(&["Recorded 1", "1 row"]);
    hand_back(&folder, &table, "--label-column checked --accept-guesses").ok();
    assert_eq!(folder.standing(), ["3 irrelevant", "1 positive"]);
}

#[test]
fn a_renamed_ref_still_counts() {
    let folder = Folder::with("a.csv", POSTS);
    let renamed = folder.table("export").set(0, "label", "neutral").to_csv().replace(",ref\n", ",ref_x\n");
    folder.pipe("label --from -", &renamed).ok().says(&["Recorded 1"]);
}

#[test]
fn a_trimmed_export_that_is_imported_doubles_no_post_and_gives_no_label() {
    let posts = String::from_iter((0..60).map(|id| format!("{id},@acme I love it {id}\n")));
    let folder = Folder::with("a.csv", format!("id,text\n{posts}"));
    folder.write("b.csv", folder.table("export").keep(&["id", "text", "label"]).to_csv());
    folder.ok("import b.csv").says(&["0 added"]);
    folder.ok("import --undo a.csv");
    assert_eq!(folder.exported("source"), ["model"; 60]);
}

#[test]
fn no_other_column_stands_in_for_a_deleted_label() {
    let folder = Folder::new();
    folder.write("a.csv", "id,text,sentiment\n1,I love it,negative\n");
    folder.ok("import a.csv --ignore-labels");
    is_refused(&folder, folder.table("export").delete("label"), "--label-column");
}

#[test]
fn a_column_of_the_users_own_may_be_called_ref() {
    let folder = Folder::with("a.csv", "id,text,Ref,label\n1,hello,r-17,neutral\n");
    assert_eq!(folder.exported("original_Ref source"), ["r-17|imported"]);
    folder.pipe("label --from -", "id,ref,label\n1,r-17,positive\n").ok().says(&["Recorded 1"]);
}

#[test]
fn confirming_a_suspect_takes_it_off_the_list() {
    let folder = queued(300);
    folder.ok("label --from a.csv");
    let suspects = || pick(&folder.rows("queue --suspects"), "id label");
    let (before, mut list) = (suspects(), folder.table("queue --suspects"));
    let is_listed = |at: usize| suspects().iter().any(|row| row.split('|').next() == before[at].split('|').next());
    assert!(before.len() >= 5);
    folder.ok("label --from a.csv").says(&["Recorded 0"]);

    folder.ok(&format!("label {}", before[0].replace('|', " ")));
    for recorded in ["Recorded 1", "Recorded 0"] {
        folder.pipe("label --from -", &format!("id,label\n{}\n", before[1].replace('|', ","))).ok().says(&[recorded]);
    }
    assert_eq!([0, 1, 2].map(is_listed), [false, false, true]);

    let correction = format!("{} {}", list.get(2, "id"), list.get(2, "model_label"));
    folder.ok(&format!("label {correction}"));
    hand_back(&folder, &list, "").ok().says(&["Recorded 0", "suspects whose label is unchanged"]);
    list.rows.truncate(4);
    hand_back(&folder, &list, "--accept-guesses").ok().says(&["Recorded 1", "1 conflict"]);
    assert_eq!(
        folder.standing().iter().rfind(|row| row.split(' ').next() == Some(list.get(2, "id"))),
        Some(&correction)
    );
    assert!(!is_listed(3));
}

fn annotation(user: u32, label: &str, origin: &str) -> Value {
    let result = json!({"from_name": "sentiment", "origin": origin, "value": {"choices": [label]}});
    json!({"completed_by": user, "result": [result]})
}

#[test]
fn in_label_studio_an_untouched_guess_is_no_answer_and_annotators_may_differ() {
    let folder = Folder::with("a.csv", format!("{POSTS}4,A,I love it so\n"));
    let mut tasks: Value = serde_json::from_str(&folder.ok("export --format label-studio").stdout).unwrap();
    tasks[0]["annotations"] = json!([annotation(2, "Positive", "prediction")]);
    tasks[1]["annotations"] =
        json!([annotation(2, "Neutral", "prediction-changed"), annotation(3, "Positive", "manual")]);
    tasks[2]["annotations"] = json!([annotation(3, "Positive", "manual")]);
    folder.pipe("label --from -", &tasks.to_string()).ok().says(&["Recorded 3", "1 row", "disagree on 1 post"]);
    folder.pipe("label --from -", &tasks.to_string()).ok().says(&["Recorded 0"]);
    assert_eq!(folder.exported("source"), ["model", "human", "human", "model"]);
    assert_eq!(
        pick(&folder.rows("queue --disagreements"), "opinions"),
        ["annotator 2: neutral, annotator 3: positive"]
    );

    // The next day's export has one more annotation.
    tasks[2]["annotations"] = json!([annotation(3, "Positive", "manual"), annotation(2, "Neutral", "manual")]);
    folder.pipe("label --from -", &tasks.to_string()).ok().says(&["Recorded 1", "disagree on 2 posts"]);
    folder.ok("undo");
    folder.ok("undo").says(&["3 decisions"]);
    assert_eq!(folder.standing(), [""; 0]);
}

#[test]
fn in_prodigy_an_accepted_task_is_an_answer_even_with_its_guess() {
    let folder = Folder::with("a.csv", POSTS);
    let mut tasks = json_lines(&folder.ok("export --format prodigy").stdout);
    (tasks[0]["answer"], tasks[1]["answer"]) = (json!("accept"), json!("ignore"));
    folder.pipe("label --from -", &String::from_iter(tasks.iter().map(|task| format!("{task}\n")))).ok();
    assert_eq!(folder.standing(), ["1 positive"]);
}

#[test]
fn doccanos_members_are_annotators_and_the_importers_guesses_are_no_answers() {
    let folder = Folder::with("a.csv", POSTS);
    let examples = json_lines(&folder.ok("export --format doccano").stdout);
    let member = |labels: [&[&str]; 3]| {
        let with_label = |((number, example), label): ((usize, &Value), _)| {
            let mut example = example.clone();
            (example["id"], example["label"], example["Comments"]) = (json!(3 - number), json!(label), json!([]));
            format!("{example}\n")
        };
        String::from_iter(examples.iter().enumerate().zip(labels).map(with_label))
    };
    let files = [
        ("admin.jsonl", member([&[LABELS[2]], &[LABELS[0]], &[LABELS[2]]])),
        ("ann.jsonl", member([&["neutral"], &["neutral"], &[]])),
        ("bo.jsonl", member([&["negative"], &["neutral"], &[]])),
        ("cy.jsonl", "\n".into()),
    ];
    folder.write("back.zip", zipped(&files));
    folder.ok("label --from back.zip").says(&["Recorded 4", "3 rows with the model's guess"]);
    folder.ok("label --from back.zip").says(&["Recorded 0"]);
    assert_eq!(folder.exported("source"), ["human", "human", "model"]);
    assert_eq!(pick(&folder.rows("queue --disagreements"), "id opinions"), ["1|ann: neutral, bo: negative"]);
}
