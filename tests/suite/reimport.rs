//! Importing a file again, with other flags or by mistake.

use crate::common::Folder;

const SHEET: &str = "Mentions;;;\nRef;Posted;Carrier;What they said\n\
                     7;03/04/2024;Acme;lost my bag\n8;05/04/2024;Orbit;a fine day\n9;05/04/2024;Acme;a fine day\n";

#[test]
fn unknown_names_are_listed_with_the_likely_text_column() {
    let folder = Folder::new();
    folder.write("a.csv", SHEET);
    folder.fails("import a.csv", &["Ref, Posted, Carrier, What they said", "--text-column 'What they said'"]);
}

#[test]
fn more_flags_mend_the_posts_and_keep_their_decisions() {
    let folder = Folder::new();
    folder.write("a.csv", SHEET);
    folder.ok("import a.csv --text-column 'What they said'").says(&["--entity-column"]);
    folder.ok(&format!("label {} neutral", folder.exported("id")[2]));
    for flags in ["--time-column Posted", "--date-order dmy", "--entity-column Carrier", "--id-column Ref", ""] {
        folder.ok(&format!("import a.csv {flags}")).says(&["0 added, 3 already there"]);
        folder.ok("import a.csv").says(&["0 added, 3 already there"]);
    }
    let expected =
        ["7|Acme|2024-04-03T00:00:00|model", "8|Orbit|2024-04-05T00:00:00|model", "9|Acme|2024-04-05T00:00:00|human"];
    assert_eq!(folder.exported("id entity time source"), expected);
}

#[test]
fn a_new_file_under_an_old_name_mends_only_its_own_posts() {
    let folder = Folder::with("a.csv", "id,who,text\n1,ann,thanks\n");
    folder.write("a.csv", "id,who,text\n2,bo,thanks\n");
    folder.ok("import a.csv --author-column who").says(&["1 added"]);
    assert_eq!(folder.exported("id author"), ["1|null", "2|bo"]);
}

#[test]
fn labels_can_be_ignored_later_and_stay_ignored() {
    let folder = Folder::with("a.csv", "id,text,label\n1,I love it,negative\n");
    for flags in ["--ignore-labels", ""] {
        folder.ok(&format!("import a.csv {flags}"));
        assert_eq!(folder.exported("source original_label"), ["model|negative"]);
    }
}

#[test]
fn undo_after_an_import_of_nothing_takes_back_no_other_file() {
    let folder = Folder::with("a.csv", "id,text\n1,hello\n");
    folder.ok("export -o out.csv");
    folder.ok("import out.csv");
    folder.ok("import --undo").says(&["out.csv: 0 posts removed", "1 held by another import"]);
    folder.fails("import --undo", &["out.csv has added no posts"]);
    folder.ok("import a.csv");
    folder.ok("import --undo").says(&["a.csv: 1 post removed"]);
}

#[test]
fn a_late_date_shows_the_order_of_the_early_ones() {
    let early = String::from_iter((0..4000).map(|n| format!("03/04/2024,{n:0>80}\n")));
    let folder = Folder::with("a.csv", format!("date,text\n{early}25/04/2024,the last\n"));
    let times = folder.exported("time");
    assert_eq!([&times[0], &times[4000]], ["2024-04-03T00:00:00", "2024-04-25T00:00:00"]);
    folder.ok("import a.csv").says(&["0 added"]);
}

#[test]
fn posts_with_and_without_their_entity_are_the_same() {
    let folder = Folder::with("a.csv", "id,text\n1,one\n2,two\n");
    folder.ok("label 1 neutral");
    folder.write("b.csv", "id,brand,text\n1,A,one\n1,B,one\n2,A,another\n");
    folder.ok("import b.csv").says(&["2 added, 1 already there", "1 post mended"]);
    folder.ok("import a.csv").says(&["0 added"]);
    assert_eq!(folder.exported("id entity source"), ["1|A|human", "2|null|model", "1|B|model", "2|A|model"]);
}
