use crate::common::Folder;

#[test]
fn columns_are_found_by_their_usual_names_and_the_others_are_kept() {
    let folder = Folder::new();
    let header = "Tweet ID,Brand,Sentiment,Full Text,created_at,Language,source,likes";
    folder.write("a.csv", format!("{header}\n7,Acme,POS,Tea &amp; toast,Mon Mar 04 08:07:20 +0000 2024,en,web,3\n"));
    folder.ok("import a.csv").says(&["id = Tweet ID", "text = Full Text", "1 added"]);
    let columns = "id entity text label source time lang original_source likes";
    assert_eq!(folder.exported(columns), ["7|Acme|Tea & toast|positive|imported|2024-03-04T08:07:20Z|en|web|3"]);
}

#[test]
fn flags_override_the_columns() {
    let folder = Folder::new();
    folder.write("a.csv", "id,text,key,words,verdict\n1,wrong,k9,right,negative\n");
    folder.ok("import a.csv --id-column key --text-column words --label-column verdict");
    assert_eq!(folder.exported("id text label original_text"), ["k9|right|negative|wrong"]);
}

#[test]
fn ignored_labels_stay_as_a_column() {
    let folder = Folder::new();
    folder.write("a.csv", "text,label\nhello,whatever\n");
    folder.ok("import a.csv --ignore-labels");
    assert_eq!(folder.exported("source original_label"), ["model|whatever"]);
}

#[test]
fn ways_of_saving_a_table_give_the_same_posts() {
    let clean = "id,text,label\n1,\"Très bon, merci\",positive\n2,\"He said \"\"no\"\"\",negative\n";
    let semicolons = "id;text;label\n1;Très bon, merci;positive\n2;\"He said \"\"no\"\"\";negative\n";
    let tabs = semicolons.replace(';', "\t");
    let utf16 = [0xfeff].into_iter().chain(tabs.encode_utf16()).flat_map(u16::to_le_bytes);
    let ways = [
        clean.replace('\n', "\r\n").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        format!("\u{feff}Mentions report,,\n,,\n{}\n,,\n", clean.replace("id,text", " ID , Text")).into_bytes(),
        "id, text, label\n1.0, \"Très bon, merci\", positive\n2.0, He said \"no\", negative\n".into(),
        format!("sep=;\n{semicolons}").into_bytes(),
        encoding_rs::WINDOWS_1252.encode(semicolons).0.into_owned(),
        utf16.collect(),
        "id\ttext\tlabel\n1\tTrès bon, merci\tPositivo\n2\tHe said \"no\"\t NEG ".into(),
    ];
    for way in ways {
        let posts = Folder::with("posts.txt", &way).exported("id text label");
        assert_eq!(
            posts,
            ["1|Très bon, merci|positive", "2|He said \"no\"|negative"],
            "{}",
            String::from_utf8_lossy(&way)
        );
    }
}

#[test]
fn a_quote_is_an_ordinary_character_in_unquoted_tsv() {
    let texts = ["\"Opened here", "plain", "closed here\"", "\"All of it\"", "\"Priority\" boarding"];
    let file = String::from_iter(texts.iter().enumerate().map(|(id, text)| format!("{id}\t{text}\n")));
    assert_eq!(Folder::with("a.tsv", format!("id\ttext\n{file}")).exported("text"), texts);
}

#[test]
fn one_post_a_line_has_no_header_and_no_quoting() {
    let posts = ["text", "name, rank and number", "\"unclosed", "# not a comment"];
    assert_eq!(Folder::with("a.txt", posts.join("\n\n")).exported("text"), posts);
}

#[test]
fn json_ids_stay_exact_and_half_an_emoji_is_mended() {
    let file = r#"{"id":1764639539254050905,"text":"cut \ud83d"}{"id":"b","text":"x","label":"neutral","tags":[1, 2]}"#;
    assert_eq!(
        Folder::with("a.jsonl", file).exported("id text tags"),
        ["1764639539254050905|cut \u{fffd}|null", "b|x|[1,2]"]
    );
}

#[test]
fn pythons_nan_is_a_missing_value() {
    let file = r#"{"id": NaN, "text": "\"NaN\" is NaN", "label": NaN}"#;
    assert_eq!(Folder::with("a.jsonl", file).exported("text source"), ["\"NaN\" is NaN|model"]);
}

#[test]
fn posts_with_a_shared_missing_or_ruined_id_all_stay_and_a_second_import_adds_none() {
    let file =
        "id,entity,text\n1,A,one\n1,A,two\n1,B,one\n5.7E+17,A,three\n5.7E+17,A,four\n,A,five\n,A,five\n1,A,one\n";
    let folder = Folder::with("a.csv", file);
    let first = folder.exported("id entity text");
    assert_eq!(folder.exported("text"), ["one", "two", "one", "three", "four", "five", "five"]);
    assert_eq!(first.iter().filter(|row| row.starts_with("1|")).count(), 2);
    folder.ok("import a.csv").says(&["8 read, 0 added, 8 already there"]);
    assert_eq!(folder.exported("id entity text"), first);
}

#[test]
fn broken_rows_are_listed_by_line_and_the_others_kept() {
    let folder = Folder::new();
    folder.write("a.csv", "id,text\n1,\"two\nlines\"\n2,\"never closed\n3,fine\n4,too,many\n5,\n6,\"quoted, fine\"\n");
    folder.write("a.jsonl", "{\"id\":7,\"text\":\"fine\"}\nnonsense\n\n{\"id\":8,\"text\":\"cut");
    folder.fails("import a.csv --strict", &["a.csv, line 4"]);
    assert!(!folder.path("closecall.db").exists());
    let listed =
        ["a.csv, line 4", "never closed", "line 6", "line 7", "3 skipped", "a.jsonl, line 2", "a.jsonl, line 4"];
    folder.ok("import a.csv a.jsonl").says(&listed);
    assert_eq!(folder.exported("id"), ["1", "3", "6", "7"]);
}

#[test]
fn rows_are_whole_across_read_boundaries() {
    let text = |id: usize| format!("é{id}\r\n\"{}\"", "x".repeat(id % 90));
    let rows = String::from_iter((0..12_000).map(|id| format!("{id},\"{}\"\r\n", text(id).replace('"', "\"\""))));
    let folder = Folder::new();
    folder.write("a.csv", format!("id,text\r\n{rows}a,b,c\r\n"));
    folder.ok("import a.csv").says(&["line 24002"]);
    assert!(folder.exported("text") == Vec::from_iter((0..12_000).map(text)));
}

#[test]
fn a_post_repeated_with_conflicting_labels_is_queued() {
    let folder = Folder::new();
    folder.write("a.csv", "id,text,label\n1,a,positive\n1,a,negative\n1,a,positive\n2,b,neutral\n2,b,neutral\n");
    folder.ok("import a.csv").says(&["1 post repeated with conflicting labels"]);
    assert_eq!(folder.exported("id source"), ["1|model", "2|imported"]);
}

#[test]
fn numbers_are_labels_only_where_they_are_plain_or_mapped() {
    assert_eq!(
        Folder::with("a.csv", "text,label\na,1\nb,0\nc,-1\n").exported("label"),
        ["positive", "neutral", "negative"]
    );
    let folder = Folder::new();
    folder.write("a.csv", "text,label\na,1\nb,0\nc,2\n");
    folder.write("b.csv", "text,label\na,1\nb,0\n");
    folder.fails("import a.csv", &["line 2", "0=negative,1=neutral,2=positive"]);
    folder.fails("import b.csv", &["--label-map"]);
    folder.ok("import a.csv --label-map 0=negative,1=none,2=positive");
    assert_eq!(folder.exported("source"), ["model", "imported", "imported"]);
}

#[test]
fn background_posts_are_not_queued_or_exported_until_imported_in_earnest() {
    let folder = Folder::with("a.txt", "a post\n");
    folder.write("b.txt", "from the background\n");
    folder.ok("import b.txt --background");
    assert_eq!((folder.exported("text"), folder.rows("queue --all").len()), (vec!["a post".into()], 1));
    folder.ok("import b.txt");
    assert_eq!(folder.exported("text"), ["a post", "from the background"]);
}
