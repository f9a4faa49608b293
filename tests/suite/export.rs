use parquet::file::reader::SerializedFileReader;
use proptest::prelude::*;
use serde_json::json;

use crate::common::{AWKWARD_TEXT, Folder, pick, seeded};

#[test]
fn formulas_are_inert_unless_verbatim() {
    let folder = Folder::with("a.csv", "id,text,note\n1,@acme hi,-3.5\n2,=1+1,+cmd\n");
    let table = folder.ok("export").stdout;
    assert!(["'@acme hi", "'=1+1", ",-3.5", "'+cmd"].iter().all(|cell| table.contains(cell)), "{table}");
    assert!(!folder.ok("export --verbatim").stdout.contains('\''));
    assert_eq!(folder.exported("text"), ["@acme hi", "=1+1"]);
}

#[test]
fn an_export_never_replaces_a_project_or_an_imported_file() {
    let folder = Folder::with("a.csv", "text\nhello\n");
    folder.ok("import a.csv --db other.db");
    std::os::unix::fs::symlink(folder.path("a.csv"), folder.path("link.csv")).unwrap();
    for target in ["a.csv", "./link.csv", "closecall.db", "closecall.db-wal", "other.db"] {
        folder.fails(&format!("export --format csv -o {target}"), &["another name"]);
    }
    assert_eq!(folder.read("a.csv"), "text\nhello\n");
    folder.ok("export -o out.csv");
    folder.ok("export -o out.csv");
}

#[test]
fn reading_an_export_back_takes_only_peoples_labels() {
    let folder = Folder::with("a.csv", "id,text,label\n1,same,\n2,same,\n3,other,\n4,given,positive\n");
    folder.ok("label 1 negative");
    folder.ok("export -o out.csv");
    assert_eq!(folder.exported("source"), ["human", "duplicate", "model", "imported"]);
    assert_eq!(
        Folder::with("b.csv", folder.read("out.csv")).exported("source"),
        ["imported", "duplicate", "model", "imported"]
    );

    folder.write("edited.csv", folder.read("out.csv").replace("given,positive", "given,neutral"));
    folder.ok("import edited.csv").says(&["0 added", "1 post already there with another label", "label --from"]);
    folder.ok("label --from edited.csv").says(&["Recorded 1 decision"]);
    assert_eq!(folder.exported("label source")[3], "neutral|human");
}

#[test]
fn no_format_passes_a_guess_off_as_a_persons_label_and_an_edited_guess_counts() {
    let folder = Folder::with("a.csv", "id,text,label\n1,same,positive\n2,same,\n3,I love it,\n");
    for format in ["xlsx", "parquet", "label-studio", "prodigy", "doccano"] {
        folder.ok(&format!("export --format {format} -o out"));
        let again = Folder::with("out", std::fs::read(folder.path("out")).unwrap());
        assert_eq!(again.exported("id source"), ["1|imported", "2|duplicate", "3|model"], "{format}");
    }
    assert!(folder.read("out.config.xml").contains("<Choice value=\"Positive\"/>"));

    let edited = folder
        .ok("export")
        .stdout
        .replace("positive,model", "negative,model")
        .replace("positive,duplicate", "neutral,duplicate");
    folder.pipe("label --from -", &edited).ok().says(&["Recorded 2"]);
    assert_eq!(folder.exported("label source"), ["positive|imported", "neutral|human", "negative|human"]);
}

#[test]
fn filters_combine_and_fasttext_gets_one_line_a_post() {
    let folder = Folder::with(
        "a.csv",
        "entity,text,label\nA,\"two\nlines __label__x\",positive\nB,b,positive\nA,c,negative\nA,I love it,\n",
    );
    let exported = folder.ok("export --format fasttext --source imported,human --label positive --entity a").stdout;
    assert_eq!(exported, "__label__positive two lines _label_ x\n");
    folder.ok("train --margin 2");
    assert_eq!(pick(&folder.rows("export --close-calls"), "text"), ["I love it"]);
}

proptest! {
    #![proptest_config(seeded(2))]
    #[test]
    fn export_then_import_changes_nothing(cells in prop::collection::vec(prop::array::uniform2(AWKWARD_TEXT), 60)) {
        let row = |(id, [text, note]): (usize, &[String; 2])| {
            json!({"id": format!("-{id}x"), "entity": "@e", "text": format!("{text}."), "=note": format!("{note}."), "label": "neutral"})
        };
        let folder = Folder::with("a.jsonl", String::from_iter(cells.iter().enumerate().map(|cells| format!("{}\n", row(cells)))));
        let columns = "id entity text label =note";
        for (file, flags) in [("b.csv", ""), ("b.tsv", ""), ("b.jsonl", ""), ("c.csv", "--verbatim"), ("c.tsv", "--verbatim"), ("b.json", ""), ("b.xlsx", ""), ("b.parquet", ""), ("c.json", "--format label-studio"), ("c.jsonl", "--format prodigy"), ("d.jsonl", "--format doccano")] {
            folder.ok(&format!("export -o {file} {flags}"));
            let again = Folder::with(file, std::fs::read(folder.path(file)).unwrap());
            prop_assert_eq!(again.exported(columns), folder.exported(columns), "{}", file);
        }
    }
}

#[test]
fn classify_gives_a_row_for_each_row_and_its_blanks_are_no_answers() {
    let folder = Folder::with("a.csv", "id,text\n1,I love it\n2,\n,\n3,I hate it\n");
    let rows = folder.rows("classify a.csv");
    assert_eq!(pick(&rows, "label"), ["positive", "null", "null", "negative"]);
    folder.ok("classify a.csv -o guesses.csv");
    folder.ok("label --from guesses.csv");
    assert_eq!(folder.count("decisions"), 0);
    folder.write("a.jsonl", "{\"text\":\"I love it\"}\n{\"text\":\n{\"text\":null}\n{\"text\":\"I hate it\"}\n");
    assert_eq!(pick(&folder.rows("classify a.jsonl"), "label"), ["positive", "null", "null", "negative"]);
}

#[test]
fn an_export_says_which_cells_it_had_to_change() {
    let folder = Folder::with("a.csv", format!("text\n@ann hello\n=1+1 is two\n{}\n", "long ".repeat(8000)));
    folder.ok("export -o a2.csv").says(&["2 cells", "apostrophe", "parquet"]);
    folder.ok("export -o a.xlsx").says(&["1 cell had to be cut"]);
    folder.ok("label --from a.xlsx");
    folder.ok("import a.xlsx").says(&["0 added"]);
}

#[test]
fn doccano_gets_no_null_and_parquet_has_the_labels_name() {
    let folder = Folder::with("a.jsonl", "{\"text\":\"I love it\",\"likes\":3}\n{\"text\":\"I hate it\"}\n");
    assert!(!folder.ok("export --format doccano").stdout.contains("null"));
    folder.ok("export -o a.parquet");
    let file = SerializedFileReader::new(std::fs::File::open(folder.path("a.parquet")).unwrap()).unwrap();
    let first = file.into_iter().next().unwrap().unwrap().to_string();
    assert!(first.contains("label: 2, label_name: \"positive\""), "{first}");
}
