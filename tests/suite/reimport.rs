//! Importing a file again, with other flags or by mistake.

use crate::common::Folder;

const SHEET: &str = "Mentions;;;\nRef;Posted;Carrier;What they said\n\
                     7;03/04/2024;Acme;lost my bag\n8;05/04/2024;Orbit;a fine day\n9;05/04/2024;Acme;a fine day\n";

#[test]
fn unknown_names_are_listed_where_two_columns_could_be_the_text() {
    let folder = Folder::new();
    folder.write("a.csv", "Ref;What they said;Our answer\n7;lost my bag again;we are sorry\n");
    folder.fails("import a.csv", &["Ref, What they said, Our answer", "--text-column 'What they said'"]);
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
    let early = String::from_iter((0..4000).map(|n| format!("03/04/2024,post {n:0>80}\n")));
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

#[test]
fn naming_the_right_text_column_mends_the_posts() {
    let folder = Folder::with("a.csv", "id,comment,Body2\n1,ok,The soup was cold\n1,ok,A lovely ride\n,,No comment\n");
    folder.ok("label 1 neutral");
    folder
        .ok("import a.csv --text-column Body2")
        .says(&["2 added, 1 already there", "1 post decided with the earlier"]);
    std::fs::copy(folder.path("a.csv"), folder.path("copy.csv")).unwrap();
    ["a.csv", "copy.csv"].iter().for_each(|file| folder.ok(&format!("import {file}")).says(&["0 added"]));
    assert_eq!(folder.exported("text source"), ["The soup was cold|human", "A lovely ride|model", "No comment|model"]);
}

#[test]
fn ids_that_a_spreadsheet_rounded_double_no_post() {
    let exact = "id,text\n570306133677760513,same\n570306133677768432,same\n570301031407624196,other\n";
    for [first, second, third] in [
        ["5.70306E+17", "5.70306E+17", "5.70301E+17"],
        ["570306133677761000", "570306133677768000", "570301031407624000"],
    ] {
        let rounded = format!("id,text\n{first},same\n{second},same\n{third},other\n");
        for (before, after) in [(exact, &*rounded), (&rounded, exact)] {
            let folder = Folder::with("a.csv", before);
            folder.write("b.csv", after);
            folder.ok("import b.csv").says(&["0 added"]);
            assert_eq!(folder.exported("id"), ["570306133677760513", "570306133677768432", "570301031407624196"]);

            folder.write("c.csv", folder.table("export").set(0, "id", first).set(0, "text", "changed").to_csv());
            folder.write("next week.csv", "id,text\n5.72991E+17,same\n");
            folder.ok("import c.csv 'next week.csv'").says(&["c.csv: 3 read, 0 added", "1 read, 1 added"]);
        }
    }
}

#[test]
fn a_renamed_copy_with_more_flags_doubles_no_post_that_has_no_id() {
    let folder = Folder::with("a.csv", "Carrier,text\nAcme,thanks\nOrbit,thanks\nOrbit,thanks\n");
    folder.write("b.csv", "Carrier;text\nOrbit;thanks\nOrbit;thanks\nAcme;thanks\nOrbit;thanks\n");
    folder.ok("import b.csv --entity-column Carrier").says(&["1 added, 3 already there"]);
    assert_eq!(folder.exported("entity"), ["Acme", "Orbit", "Orbit", "Orbit"]);
}

#[test]
fn another_id_column_may_swap_ids() {
    let folder = Folder::with("a.csv", "id,number,text\n1,2,one\n2,1,two\n");
    folder.ok("import a.csv --id-column number");
    assert_eq!(folder.exported("id text"), ["2|one", "1|two"]);
}

#[test]
fn taking_back_one_of_two_overlapping_files_leaves_what_the_other_has() {
    let folder = Folder::with("jan.csv", "id,text,label\n1,one,\n2,two,positive\n");
    folder.write("feb.csv", "id,text,label,likes\n2,two,neutral,5\n3,three,,0\n");
    folder.ok("import feb.csv");
    folder.ok("import --undo jan.csv").says(&["1 post removed", "1 held by another import"]);
    assert_eq!(folder.exported("id source")[..], ["2|imported", "3|model"]);
    assert_eq!(folder.exported("label")[0], "neutral");
    folder.ok("import --undo feb.csv").says(&["2 posts removed"]);
}

#[test]
fn a_grown_file_is_read_with_its_flags_and_only_its_growth_is_taken_back() {
    for (flags, source) in [("--ignore-labels", "model"), ("--label-map 4=positive", "imported")] {
        let folder = Folder::new();
        folder.write("a.csv", "id,text,label\n1,one,4\n");
        folder.ok(&format!("import a.csv {flags}"));
        folder.write("a.csv", "id,text,label\n1,one,4\n2,two,4\n");
        for _ in 0..2 {
            folder.ok("import a.csv");
            assert_eq!(folder.exported("source"), [source; 2]);
            folder.ok("import --undo").says(&["1 post removed"]);
        }
    }
}

#[test]
fn naming_the_label_column_takes_labels_that_were_ignored() {
    let folder = Folder::new();
    folder.write("a.csv", "id,text,label\n1,one,positive\n");
    folder.ok("import a.csv --ignore-labels");
    folder.ok("import a.csv --label-column label").says(&["1 post with a label"]);
    assert_eq!(folder.exported("label source"), ["positive|imported"]);
}

#[test]
fn a_post_goes_back_to_the_background_with_its_import() {
    let folder = Folder::new();
    folder.write("a.txt", "one\ntwo\n");
    folder.write("b.txt", "two\nthree\n");
    for line in ["import a.txt --background", "import b.txt", "import --undo b.txt"] {
        folder.ok(line);
    }
    assert_eq!(
        (folder.exported("text").len(), folder.query("SELECT text FROM posts")),
        (0, vec!["one".into(), "two".into()])
    );
}

#[test]
fn taking_back_a_misread_file_restores_the_posts_of_another() {
    let folder = Folder::with("a.csv", "id,text,zone\n1,one,Quito\n");
    folder.write("b.csv", "id,text,zone\n1,one,Quito\n2,two,Lima\n");
    for flag in ["--text-column", "--entity-column"] {
        folder.ok(&format!("import b.csv {flag} zone")).says(&["1 post mended"]);
        folder.ok("import --undo");
        assert_eq!(folder.exported("id entity text zone"), ["1|null|one|Quito"]);
    }
}

#[test]
fn a_file_that_was_saved_again_can_still_be_mended() {
    let folder = Folder::new();
    folder.write("a.csv", "id,zone,airline,text\n1,Quito,Acme,late again\n");
    folder.ok("import a.csv --text-column airline --entity-column zone");
    folder.write("a.csv", ",id,zone,airline,text\n0,1,Quito,Acme,late again\n");
    folder.ok("import a.csv --text-column text --entity-column airline");
    assert_eq!(folder.exported("id entity text"), ["1|Acme|late again"]);
}

#[test]
fn the_author_and_time_tell_a_post_whose_id_is_gone_even_on_two_rows() {
    let row = |id, author| format!("{id},{author},2024-03-04 08:07:20,thanks\n");
    let file = |ids: [&'static str; 3]| {
        ["id,author,time,text\n".into(), row(ids[0], "ann"), row(ids[1], "ann"), row(ids[2], "bo")].concat()
    };
    for id in ["", "5.70306E+17"] {
        let folder = Folder::with("a.csv", file(["570306133677760513", "570306133677760513", "570306133677760514"]));
        folder.write("b.csv", file([id; 3]));
        folder.ok("import b.csv").says(&["0 added, 3 already there"]);
    }
}

#[test]
fn a_file_with_the_same_columns_is_read_with_the_same_flags() {
    let folder = Folder::new();
    folder.write("week1.csv", "Said,Firm,Mood,When\nLate again,Acme,0,03/04/2024\n");
    folder.write("week2.csv", "when;said;firm;mood\n05/04/2024;Lovely crew;Zenith;4\n");
    folder.write("other.csv", "Said,Firm\nWhich gate?,Acme\n");
    let columns = "--text-column Said --entity-column Firm --label-column Mood --time-column When";
    folder.ok(&format!("import week1.csv {columns} --date-order dmy --label-map 0=negative,4=positive"));
    folder.ok("import week2.csv").says(&["has the columns of", "week1.csv"]);
    assert_eq!(folder.exported("entity label source time")[1], "Zenith|positive|imported|2024-04-05T00:00:00");
    folder.ok("import other.csv");
    assert_eq!(folder.exported("entity text")[2], "null|Which gate?");
}
