//! closecall's own files, edited in a spreadsheet and handed back.

use crate::common::Folder;

const POSTS: &str = "id,entity,text\n1,A,I love it\n2,A,I hate it\n3,A,@acme I love you\n";

fn only_columns(table: &str, count: usize) -> String {
    table.lines().map(|line| Vec::from_iter(line.split(',').take(count)).join(",") + "\n").collect()
}

#[test]
fn a_listed_guess_counts_only_once_it_is_edited_or_accepted() {
    for list in ["queue --all", "classify a.csv", "export"] {
        let folder = Folder::with("a.csv", POSTS);
        let table = folder.ok(list).stdout;
        folder.ok("label 3 neutral");
        folder.pipe("label --from -", &table).ok().says(&["Recorded 0", "2 rows", "--accept-guesses", ": 3"]);
        folder.pipe("label --from -", &table.replace(",negative,", ",neutral,")).ok().says(&["Recorded 1"]);
        folder.pipe("label --from - --accept-guesses", &table).ok().says(&["Recorded 1"]);
        assert_eq!(folder.exported("label source"), ["positive|human", "neutral|human", "neutral|human"], "{list}");
    }
}

#[test]
fn a_program_may_hand_back_the_rows_of_the_queue_and_no_import_takes_them() {
    let folder = Folder::with("a.csv", POSTS);
    for format in ["csv", "jsonl"] {
        let listed = Folder::with("list", folder.ok(&format!("queue --all --format {format}")).stdout);
        assert_eq!(listed.json("status")["sources"]["model"], 3);
        assert!(listed.exported("text").contains(&"@acme I love you".into()));
    }
    folder.pipe("label --from -", &folder.ok("queue --all --format jsonl").stdout).ok().says(&["Recorded 3"]);
}

#[test]
fn an_export_without_its_scores_passes_no_guess_off() {
    let folder = Folder::with("a.csv", POSTS);
    let tidied = only_columns(&folder.ok("export").stdout, 5);
    for (list, columns) in [("export", 5), ("export", 8), ("export", 9), ("queue --all", 6), ("queue --all", 8)] {
        let table = only_columns(&folder.ok(list).stdout, columns);
        folder.pipe("label --from -", &table).ok().says(&["Recorded 0", "write `human` as the source"]);
        assert_eq!(Folder::with("b.csv", &table).json("status")["sources"]["imported"], 0, "{table}");
    }
    folder.pipe("label --from -", &tidied.replace("negative,model", "neutral,human")).ok().says(&["Recorded 1"]);
}

#[test]
fn an_older_export_takes_back_no_later_decision() {
    let folder = Folder::with("a.csv", "id,text,label\n1,one,\n2,one,\n3,three,positive\n4,I hate it,\n");
    folder.ok("label 1 negative");
    let table = folder.ok("export").stdout.replace("it,negative,model", "it,positive,model");
    folder.pipe("label --from -", &table).ok().says(&["Recorded 1"]);
    ["1", "3", "4"].iter().for_each(|id| drop(folder.ok(&format!("label {id} neutral --reviewer bo"))));
    for line in ["label --from -", "label --from - --settle"] {
        folder.pipe(line, &table).ok().says(&["Recorded 0", "3 rows with a label that has been replaced", "line 5: 4"]);
    }
    assert_eq!(folder.exported("label"), ["neutral"; 4]);
}

#[test]
fn rows_whose_ids_a_spreadsheet_rounded_are_found_by_their_text() {
    let folder =
        Folder::with("a.csv", "id,text\n570306133677760513,@a one\n570306133677760514,two\n570306133677760515,two\n");
    let rounded = "id,text,label\n5.70306E+17,two,neutral\n5.70306E+17,two,positive\n5.70306E+17,@a one,negative\n";
    folder.pipe("label --from -", rounded).ok();
    assert_eq!(folder.exported("label source"), ["negative|human", "neutral|human", "positive|human"]);
}

#[test]
fn an_older_export_brings_back_no_undone_decision() {
    let folder = Folder::with("a.csv", POSTS);
    folder.ok("label 1 neutral");
    let table = folder.ok("export").stdout.replace(",negative,", ",neutral,");
    for _ in 0..2 {
        folder.ok("undo");
        folder.pipe("label --from -", &table).ok().says(&["Recorded 1", "replaced or undone", "line 2: 1"]);
        assert_eq!(folder.exported("source"), ["model", "human", "model"]);
    }
}

#[test]
fn guesses_are_known_in_a_table_that_has_only_ids_texts_and_labels() {
    let words = ["good", "bad", "ok", "late", "fine", "plane", "gate", "seat", "food", "not", "but", "why", "today"];
    let mut random = fastrand::Rng::with_seed(0);
    let mut text = || Vec::from_iter((0..4).map(|_| words[random.usize(..words.len())])).join(" ");
    let posts = String::from_iter((0..400).map(|id| format!("{id},{}\n", text())));
    let folder = Folder::with("a.csv", format!("id,text\n{posts}"));
    let table = only_columns(&folder.ok("export").stdout, 4);
    let edited = table.replacen(",negative\n", ",positive\n", 3);
    folder.pipe("label --from -", &edited).ok().says(&["Recorded 3", "397 rows with the model's guess"]);
    folder.ok("undo");
    folder.pipe("label --from -", &table.replace(",negative\n", ",neutral\n")).ok().says(&["Recorded 400"]);
}

#[test]
fn a_column_added_to_an_export_has_no_guesses() {
    let folder = Folder::with("a.csv", POSTS);
    let export = folder.ok("export").stdout;
    let rows = export.lines().zip(["checked", "positive", "", "neutral"]);
    let table = String::from_iter(rows.map(|(row, cell)| format!("{row},{cell}\n")));
    folder.pipe("label --from - --label-column checked", &table).ok().says(&["Recorded 2"]);
    assert_eq!(folder.exported("label source"), ["positive|human", "negative|model", "neutral|human"]);
}

#[test]
fn a_spreadsheets_damage_to_other_rows_blocks_no_correction() {
    let folder = Folder::with("a.csv", "id,text\n570306133677760513,@a I love it\n570306133677760514,I hate it ✈\n");
    let table = "id,text,label,source,scores.negative,scores.neutral,scores.positive\n\
                 5.70306E+17,'@a I love it,neutral,model,0,0,1\n5.70306E+17,I hate it ?,negative,model,1,0,0\n";
    folder.pipe("label --from -", table).ok().says(&["Recorded 1", "1 row with the model's guess"]);
    assert_eq!(folder.exported("label source"), ["neutral|human", "negative|model"]);
}

#[test]
fn an_edit_is_seen_whatever_the_case_of_the_header() {
    let folder = Folder::with("a.csv", POSTS);
    let export = folder.ok("export").stdout;
    let (header, rows) = export.split_once('\n').unwrap();
    let table = format!("{}\n{}", header.to_uppercase(), rows.replace(",negative,", ",neutral,"));
    folder.pipe("label --from -", &table).ok().says(&["Recorded 1", "2 rows with the model's guess"]);
}
