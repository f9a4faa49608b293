//! Finding a table's columns by what they hold, and never passing over people's labels.

use proptest::prelude::*;
use serde_json::json;

use crate::common::{Folder, seeded};
use crate::formats::posts;

const ROWS: [[&str; 3]; 3] = [
    ["640011223344556601", "negative", "Cold tea, cold toast, cold room"],
    ["640011223344556602", "neutral", "The museum opens at ten"],
    ["640011223344556603", "positive", "What a kind driver, truly"],
];

fn expected() -> Vec<String> {
    ROWS.iter().map(|[id, label, text]| format!("{id}|{text}|{label}")).collect()
}

#[test]
fn a_table_with_no_header_keeps_its_first_row_in_any_order_of_columns() {
    let orders = Just(vec![0, 1, 2]).prop_shuffle();
    let layouts = prop::sample::select(vec![("\t", ""), (",", "\""), (";", "\""), ("|", "")]);
    proptest!(seeded(16), |(order in orders, (separator, quote) in layouts, end in "\n|\r\n")| {
        let cells = |row: &[&str; 3]| Vec::from_iter(order.iter().map(|&at| format!("{quote}{}{quote}", row[at])));
        let file = String::from_iter(ROWS.iter().map(|row| cells(row).join(separator) + &end));
        prop_assert_eq!(posts(&Folder::with("a.txt", file)), expected());
    });
}

#[test]
fn an_empty_first_cell_is_a_cell() {
    let file = String::from_iter(ROWS.map(|row| row.join("\t") + "\n")).replacen(ROWS[0][0], "", 1);
    assert_eq!(posts(&Folder::with("a.txt", file))[0], "-|Cold tea, cold toast, cold room|negative");
}

#[test]
fn columns_are_named_by_number_where_the_cells_do_not_tell() {
    let folder = Folder::new();
    folder.write(
        "a.csv",
        "Acme,the soup was very cold,we are sorry about that\nOrbit,a lovely ride back home,come again soon please\n",
    );
    folder.fails("import a.csv", &["no header", "the soup was", "--text-column"]);
    folder.ok("import a.csv --text-column 2 --entity-column 1");
    assert_eq!(folder.exported("entity text"), ["Acme|the soup was very cold", "Orbit|a lovely ride back home"]);
}

#[test]
fn coded_labels_are_pointed_out_with_flags_that_work() {
    let folder = Folder::new();
    let row = |(code, [id, _, text]): (u8, [&str; 3])| format!("{code},{id},Tue May 05 21:04:09 PDT 2009,\"{text}\"\n");
    folder.write("a.csv", String::from_iter([0, 2, 4].into_iter().zip(ROWS).map(row)));
    let flags = "--label-column 1 --label-map='0=negative,2=neutral,4=positive'";
    folder.ok("import a.csv").says(&[flags]);
    folder.ok(&format!("import a.csv {flags}"));
    assert_eq!(posts(&folder), expected());
    assert_eq!(folder.exported("time")[0], "2009-05-06T04:04:09Z");
}

#[test]
fn tables_as_other_programs_write_them_give_the_same_posts() {
    let file = |header: &str, row: fn(usize, [&str; 3]) -> String| {
        header.to_owned() + &String::from_iter((1..).zip(ROWS).map(|(number, cells)| row(number, cells) + "\n"))
    };
    let files = [
        file("id\tverdict\twhat was said\n", |_, row| row.join("\t")),
        file("", |_, row| format!("id\tlabel\ttext\n{}", row.join("\t"))),
        file("\"id\" \"label\" \"text\"\n", |number, row| format!("\"{number}\" \"{}\"", row.join("\" \""))),
        file("id,label,text\n", |_, [id, label, text]| format!("{id},['{label}'],\"{text}\"")),
        file("", |_, [id, label, text]| json!({"id": id, "body": {"said": text}, "tags": [label]}).to_string()),
        file("", |_, [id, label, text]| json!({"id": id, "text": text, "notes": [{"mood": label}]}).to_string()),
        file("", |_, [id, label, text]| json!({"tweet": {"id": id, "text": text}, "label": label}).to_string()),
        json!(serde_json::Map::from_iter(
            (0..)
                .zip(ROWS)
                .map(|(row, [id, label, text])| (format!("{row}"), json!({"id": id, "text": text, "label": label})))
        ))
        .to_string(),
    ];
    for file in files {
        assert_eq!(posts(&Folder::with("a.txt", &file)), expected(), "{file}");
    }
    let escaped = Folder::with("a.csv", "id,text\n1,\"a \\\"fast\\\" train, they said\"\n2,\"no quotes here\"\n");
    assert_eq!(escaped.exported("text")[0], "a \"fast\" train, they said");
}

#[test]
fn a_post_with_several_labels_is_queued_and_counted() {
    let folder = Folder::new();
    let rows =
        [json!({"text": "so so", "label": ["negative", "positive"]}), json!({"text": "ok", "label": ["neutral"]})];
    folder.write("a.jsonl", rows.map(|row| row.to_string()).join("\n"));
    folder.ok("import a.jsonl").says(&["1 post with labels that differ"]);
    assert_eq!(posts(&folder), ["-|so so|-", "-|ok|neutral"]);
}

#[test]
fn a_nested_field_is_named_by_its_path() {
    let folder = Folder::new();
    folder.write("a.jsonl", json!({"a": {"b": [{"c": "first one"}, {"c": "second one"}], "n": 7}}).to_string());
    folder.fails("import a.jsonl --text-column a.b.5.c", &["a.b.5.c"]);
    folder.ok("import a.jsonl --text-column a.b.1.c --id-column a.n");
    assert_eq!(posts(&folder), ["7|second one|-"]);
}

#[test]
fn a_date_and_a_clock_are_joined_and_unreadable_times_are_counted() {
    let folder = Folder::new();
    folder.write(
        "a.csv",
        "time,date,text\n08:15:00,2024-03-04,an early bus\n9:30 PM,2024-03-05,a late bus\n,soon,no bus\n",
    );
    folder.ok("import a.csv").says(&["1 post with a time that could not be read"]);
    assert_eq!(folder.exported("time"), ["2024-03-04T08:15:00", "2024-03-05T21:30:00", "soon"]);
}

#[test]
fn entities_that_differ_in_case_or_spacing_are_one() {
    let folder = Folder::with("a.csv", "entity,text\nÉcho Air,one post\nécho  air ,two posts\n");
    folder.write("b.csv", "entity,text\nÉCHO AIR,three posts\n");
    folder.ok("import b.csv");
    assert_eq!(folder.exported("entity"), ["Écho Air"; 3]);
    assert_eq!(folder.rows("export --entity 'écho air'").len(), 3);
}

#[test]
fn a_named_encoding_is_obeyed_and_remembered() {
    for (encoding, file) in [("macintosh", &b"text\nth\x8e at \xa32\n"[..]), ("latin1", b"text\nth\xe9 at \xa32\n")] {
        let folder = Folder::new();
        folder.write("a.csv", file);
        folder.ok(&format!("import a.csv --encoding {encoding}"));
        folder.ok("import a.csv").says(&["0 added"]);
        assert_eq!(folder.exported("text"), ["thé at £2"]);
    }
}

#[test]
fn files_that_hold_no_posts_are_refused_with_the_cause() {
    let folder = Folder::new();
    let wide = format!("text{}\nhello there\n", ",".repeat(3_000_000));
    for (file, cause) in [
        ("<?xml version=\"1.0\"?>\n<posts>\n<post>good day to you</post>\n</posts>\n", "XML"),
        ("<!DOCTYPE html>\n<html><body>Please sign in</body></html>\n", "HTML"),
        ("0\n2\n1\n1\n", "numbers"),
        ("https://a.example/1\nhttps://a.example/2\nhttps://a.example/3\n", "links"),
        (&wide, "16,384"),
    ] {
        folder.write("a.txt", file);
        folder.fails("import a.txt", &["a.txt", cause]);
    }
    assert_eq!(posts(&Folder::with("a.txt", "<3 this train\n<b>so</b> late\n")).len(), 2);
}

#[test]
fn labels_that_are_not_taken_are_pointed_out() {
    let late =
        String::from_iter((0..300).map(|row| format!("post {row},{}\n", if row > 280 { "neutral" } else { "" })));
    let feelings =
        String::from_iter((0..12).map(|row| format!("i feel it {row} times;{}\n", ["joy", "fear"][row % 2])));
    let stars =
        json!([{"data": {"text": "a b"}, "annotations": [{"result": [{"from_name": "r", "value": {"rating": 4}}]}]}]);
    for (file, flag) in [(format!("text,coder\n{late}"), "coder"), (feelings, "2"), (stars.to_string(), "r")] {
        let folder = Folder::new();
        folder.write("a.txt", file);
        folder.ok("import a.txt").says(&[&format!("import again with --label-column {flag}")]);
    }
}

#[test]
fn no_label_or_post_is_made_of_something_else() {
    let folder = Folder::new();
    folder.write("a.csv", "text,label\nI love it,-1\nso do I,-1\n");
    folder.fails("import a.csv", &["--label-map"]);
    folder.write("a.csv", "tweet_id,label,user_timezone\n1,neutral,Eastern Time (US)\n2,neutral,Pacific Time (US)\n");
    folder.fails("import a.csv", &["no column has prose"]);
    folder.write("a.csv", "id,text,y_hat,author.protected\n1,in the open,neutral,False\n2,for friends,neutral,True\n");
    folder.ok("import a.csv").says(&["1 private"]);
    assert_eq!(posts(&folder), ["1|in the open|-"]);
}

#[test]
fn every_sheet_is_read_or_named() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook.add_worksheet().set_name("About").unwrap().write(0, 0, "Collected by the press office").unwrap();
    workbook.add_worksheet().write_row_matrix(0, 0, [["id", "label", "text"], ROWS[0]]).unwrap();
    workbook.add_worksheet().write_row_matrix(0, 0, [ROWS[1], ROWS[2]]).unwrap();
    let folder = Folder::new();
    workbook.save(folder.path("a.xlsx")).unwrap();
    folder.ok("import a.xlsx").says(&["The sheet \"About\" is left out"]);
    assert_eq!(posts(&folder), expected());
}

#[test]
fn a_date_as_pandas_writes_it_gets_its_clock() {
    let rows = [json!(1705104000000_i64), json!("2024-01-13T00:00:00Z")]
        .map(|date| json!({"text": "a b", "date": date, "time": "10:15:00"}));
    for file in [rows[0].to_string(), rows[1].to_string(), "text,date,timestamp\na b,2024-01-13,10:15:00\n".into()] {
        assert_eq!(Folder::with("a.txt", &file).exported("time"), ["2024-01-13T10:15:00"], "{file}");
    }
}

#[test]
fn a_text_column_with_few_different_values_is_pointed_out() {
    let folder = Folder::new();
    folder.write("a.csv", crate::common::made_up_posts(200, 1));
    folder.ok("import a.csv --text-column entity").says(&["only 3 different texts"]);
    assert!(!folder.ok("import a.csv --db other.db").stderr.contains("different text"));
}
