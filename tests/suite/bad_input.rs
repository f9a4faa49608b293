//! Each fault names its cause and the way out, and leaves the project as it was.

use crate::common::Folder;

#[test]
fn faults_leave_the_project_unchanged() {
    let folder = Folder::with("a.csv", "id,entity,text\n1,A,hello\n1,B,hello\n2,A,again\n");
    let before = folder.ok("export").stdout;
    let files = [
        ("good.csv", "text\nnew\n"),
        ("empty.csv", " \n"),
        ("header.csv", "id,text\n"),
        ("textless.csv", "id,words\n1,hello\n"),
        ("odd.csv", "text,label\nnew,positive\nnewer,so-so\n"),
        ("binary.csv", "\0\x01\x02\x03\x04\x05\0\0"),
        ("unknown.csv", "id,label\n2,positive\n99,negative\n"),
        ("twice.csv", "id,label\n2,positive\n2,negative\n"),
        ("bad.paths", "01\tfine\t3\nword\t01\t3\n"),
        ("typo.csv", "id,label\n2,negtive\n"),
        ("log.csv", "id,action,reviewer,step\n"),
        ("bad.tsv", "good\t1\nbad\tvery\n"),
    ];
    files.iter().for_each(|(name, content)| folder.write(name, content));
    let faults: &[(&str, &[&str])] = &[
        ("import good.csv missing.csv", &["missing.csv", "No such file"]),
        ("import empty.csv", &["empty.csv", "is empty"]),
        ("import header.csv", &["header.csv", "no posts"]),
        ("import textless.csv", &["id, words", "--text-column"]),
        ("import good.csv --id-column key", &["\"key\"", "the columns are: text"]),
        ("import odd.csv", &["odd.csv, line 3", "so-so", "--label-map", "--ignore-labels"]),
        ("import binary.csv", &["binary.csv", "not text"]),
        ("label 99 positive", &["\"99\"", "queue"]),
        ("label 2 splendid", &["splendid", "negative, neutral, positive"]),
        ("label 1 positive", &["\"A\", \"B\"", "--entity"]),
        ("label --from unknown.csv", &["unknown.csv, line 3", "\"99\""]),
        ("label --from twice.csv", &["twice.csv, line 3", "line 2"]),
        ("train --model logreg --clusters bad.paths", &["bad.paths", "line 2", "0s and 1s"]),
        ("train --model logreg --lexicon bad.tsv", &["bad.tsv", "line 2", "very"]),
        ("review good.csv", &["needs a terminal", "closecall queue"]),
        ("export -o nowhere/out.csv", &["nowhere/out.csv"]),
        ("export -o out.docx", &["--format"]),
        ("report -o out.pdf", &[".html"]),
        ("label 2 neutral --entity B", &["\"A\", and not for \"B\""]),
        ("label --from typo.csv", &["line 2", "negtive", "mend the cell"]),
        ("import log.csv", &["decision log", "label --from"]),
        ("classify a.csv --labels yes,no", &["the labels are negative"]),
        ("evaluate --train odd.csv", &["--labels 'positive,so-so'"]),
        ("undo", &["import --undo"]),
    ];
    for (line, parts) in faults {
        folder.fails(line, parts);
        assert_eq!(folder.ok("export").stdout, before, "{line}");
    }
}

#[test]
fn only_a_successful_import_creates_a_project() {
    let folder = Folder::new();
    for line in ["status", "train", "queue", "export", "undo", "label 1 neutral", "classify --db closecall.db"] {
        folder.fails(line, &["no project", "closecall import"]);
    }
    folder.fails("import missing.csv", &["missing.csv"]);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 0);
}

#[test]
fn other_files_and_newer_projects_are_refused_untouched() {
    let folder = Folder::with("a.csv", "text\nhello\n");
    folder.sql().execute_batch("PRAGMA user_version = 999").unwrap();
    rusqlite::Connection::open(folder.path("foreign.db")).unwrap().execute_batch("CREATE TABLE t (a)").unwrap();
    for (db, cause) in
        [("a.csv", "not a closecall project"), ("foreign.db", "not a closecall project"), ("closecall.db", "newer")]
    {
        let before = std::fs::read(folder.path(db)).unwrap();
        folder.fails(&format!("import a.csv --db {db}"), &[db, cause]);
        assert!(std::fs::read(folder.path(db)).unwrap() == before);
    }
}

#[test]
fn wrong_usage_exits_with_2() {
    for line in [
        "frobnicate",
        "import",
        "label 1",
        "train --margin=-1",
        "evaluate",
        "review --entity-column brand",
        "review --ignore-labels",
        "label 1 neutral --label-map a=neutral",
        "evaluate --train a --self-train",
        "evaluate --train a --background b",
        "evaluate --gold a --run b --model cc",
    ] {
        assert_eq!(Folder::new().run(line).status, Some(2), "{line}");
    }
}

#[test]
fn a_flag_or_a_file_in_the_wrong_place_is_pointed_out() {
    let folder = Folder::with("a.csv", "text,label\nhello,neutral\nhi,positive\n");
    folder.run("a.csv").says(&["closecall review FILE"]);
    folder.run("label a.csv").says(&["label --from FILE"]);
    folder.ok("train --thresholds cv").says(&["--thresholds has no effect without --model cc"]);
    folder.ok("evaluate --train a.csv --test a.csv").says(&["training posts too", "Model: blend"]);
}
