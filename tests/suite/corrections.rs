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
        folder.pipe("label --from -", &table).ok().says(&["Recorded 0", "3 rows", "--accept-guesses"]);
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
    folder.pipe("label --from -", &tidied).ok().says(&["Recorded 0", "write `human` as the source"]);
    folder.pipe("label --from -", &tidied.replace("negative,model", "neutral,human")).ok().says(&["Recorded 1"]);
    assert_eq!(Folder::with("b.csv", &tidied).json("status")["sources"]["imported"], 0);
}

#[test]
fn an_older_export_takes_back_no_later_decision() {
    let folder = Folder::with("a.csv", "id,text,label\n1,one,\n2,one,\n3,three,positive\n4,I hate it,\n");
    folder.ok("label 1 negative");
    let table = folder.ok("export").stdout.replace("it,negative,model", "it,positive,model");
    folder.pipe("label --from -", &table).ok().says(&["Recorded 1"]);
    ["1", "3", "4"].iter().for_each(|id| drop(folder.ok(&format!("label {id} neutral --reviewer bo"))));
    folder.pipe("label --from -", &table).ok().says(&["Recorded 0", "3 rows with a label that has been replaced"]);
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
