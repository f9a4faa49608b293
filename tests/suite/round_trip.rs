//! Whatever is done to an export, handing it back adds exactly the edits that do not conflict, or nothing.

use std::collections::BTreeMap;

use calamine::Reader;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use serde_json::{Map, Value, json};

use crate::common::{Folder, LABELS, json_lines, made_up_posts};
use crate::table::Table;

const FORMATS: [&str; 11] =
    ["csv", "tsv", "jsonl", "json", "xlsx", "parquet", "label-studio", "prodigy", "doccano", "replab", "fasttext"];
const POSTS: usize = 300;
/// Most of what happens befalls so few posts, that edits and decisions often meet.
const BUSY_POSTS: usize = 12;
const FIRST_ID: usize = 570_306_133_677_760_000;

struct Trial {
    folder: Folder,
    random: fastrand::Rng,
    /// The standing decisions, oldest first: the post, its label, and whether it came after the export.
    decisions: Vec<(usize, usize, bool)>,
}

impl Trial {
    /// Some posts have imported labels, and some are duplicates.
    fn new(seed: u64) -> Self {
        let made_up = made_up_posts(POSTS / 2, seed);
        let rows = made_up.lines().skip(1).flat_map(|row| [row.split(',').nth(2).unwrap(); 2]).enumerate();
        let row = |(post, text)| format!("{},{text},{}\n", FIRST_ID + post, if post % 7 == 0 { "neutral" } else { "" });
        let folder = Folder::with("posts.csv", format!("id,text,label\n{}", String::from_iter(rows.map(row))));
        Trial { folder, random: fastrand::Rng::with_seed(seed), decisions: Vec::new() }
    }

    fn work(&mut self, is_after_export: bool) {
        for _ in 0..self.random.usize(2..7) {
            let (post, class) = (self.random.usize(..BUSY_POSTS), self.random.usize(..3));
            let line = match self.random.u8(..6) {
                0 => "train".into(),
                1 if self.decisions.pop().is_some() => "undo".into(),
                _ => {
                    self.decisions.push((post, class, is_after_export));
                    format!("label {} {}", FIRST_ID + post, LABELS[class])
                }
            };
            self.folder.ok(&line);
        }
    }

    /// Gives some rows another label, and returns those of their posts.
    fn edit(&mut self, table: &mut Table, posts: &[usize]) -> BTreeMap<usize, usize> {
        let mut edits = BTreeMap::new();
        for (row, &post) in posts.iter().enumerate() {
            if post < BUSY_POSTS && self.random.bool() {
                let before = LABELS.iter().position(|&label| label == table.get(row, "label")).unwrap();
                let class = (before + self.random.usize(1..3)) % 3;
                table.set(row, "label", LABELS[class]);
                edits.insert(post, class);
            }
        }
        edits
    }

    /// Does what a spreadsheet's user may do besides editing, and returns the flags that it calls for.
    fn damage(&mut self, table: &mut Table) -> &'static str {
        if let Some(id) = table.column("id").or(table.column("tweet_id")).filter(|_| self.random.bool()) {
            let rounded = ["5.70306E+17", "570306133677760000"][self.random.usize(..2)];
            table.rows.iter_mut().for_each(|row| row[id] = rounded.into());
        }
        for name in table.header.clone().iter().filter(|&name| name != "label") {
            if self.random.u8(..4) == 0 {
                table.delete(name);
            }
        }
        let (codes, flags) = [
            (LABELS, ""),
            (["NEG", "NEU", "POS"], ""),
            (["-1", "0", "1"], ""),
            (["0", "1", "2"], "--label-map 0=negative,1=neutral,2=positive"),
        ][self.random.usize(..4)];
        table.recode(codes);
        flags
    }

    /// Whether an edit is news: the post has no decision from after the export, and has not come to have that label.
    fn is_recorded(&self, post: usize, class: usize) -> bool {
        match self.decisions.iter().rfind(|decision| decision.0 == post) {
            Some(&(_, now, is_after_export)) => !is_after_export && now != class,
            None => !post.is_multiple_of(7) || LABELS[class] != "neutral",
        }
    }
}

#[test]
fn a_file_that_is_handed_back_adds_exactly_its_edits_or_is_refused_whole() {
    let (mut recorded, mut refused) = (BTreeMap::<&str, usize>::new(), 0);
    for (seed, format) in (0..4 * FORMATS.len() as u64).zip(FORMATS.into_iter().cycle()) {
        let mut trial = Trial::new(seed);
        trial.work(false);
        trial.folder.ok(&format!("export --format {format} -o out"));
        let mut table = read(&trial.folder, format);
        trial.work(true);

        let posts = Vec::from_iter((0..POSTS).filter(|_| trial.random.u8(..4) > 0));
        table.rows = posts.iter().map(|&post| table.rows[post].clone()).collect();
        let mut edits = trial.edit(&mut table, &posts);
        let answered = Vec::from_iter(posts.iter().map(|post| if edits.contains_key(post) { "accept" } else { "" }));
        edits.retain(|&post, &mut class| trial.is_recorded(post, class));
        let flags = trial.damage(&mut table);
        if format == "prodigy" {
            // It marks the tasks that a person has answered.
            table.add("answer");
            (0..).zip(answered).for_each(|(row, answer)| _ = table.set(row, "answer", answer));
        }
        trial.random.shuffle(&mut table.rows);
        trial.folder.write("back", write(&table, format));

        let before = trial.folder.standing();
        for _ in 0..trial.random.usize(1..=2) {
            let ran = trial.folder.run(&format!("label --from back {flags}"));
            let mut added = trial.folder.standing();
            assert_eq!(added.drain(..before.len()).as_slice(), before);
            added.sort();
            let about = format!("seed {seed}, {format}, {:?}: {}", table.header, ran.stderr);
            if table.column("ref").is_some() {
                let expected = edits.iter().map(|(post, &class)| format!("{} {}", FIRST_ID + post, LABELS[class]));
                assert_eq!((ran.status, added), (Some(0), Vec::from_iter(expected)), "{about}");
                *recorded.entry(format).or_default() += edits.len();
            } else {
                assert_eq!((ran.status, added), (Some(1), Vec::new()), "{about}");
                refused += 1;
            }
        }
    }
    assert!(recorded.values().filter(|&&edits| edits > 0).count() == 9 && refused > 8, "{recorded:?}, {refused}");
}

/// The export's rows, in its order, with the label of each in `label`.
fn read(folder: &Folder, format: &str) -> Table {
    let tasks = |tasks: Vec<Value>, fields: &str, label: fn(&Value) -> &Value| {
        let flat = |task: &Value| {
            let mut flat = task.pointer(fields).unwrap().clone();
            flat["label"] = label(task).as_str().unwrap().to_lowercase().into();
            flat
        };
        Table::of_objects(&Vec::from_iter(tasks.iter().map(flat)))
    };
    let (text, path) = (|| folder.read("out"), folder.path("out"));
    match format {
        "csv" => Table::parse(&text(), ','),
        "tsv" => Table::parse(&text(), '\t'),
        "jsonl" => Table::of_objects(&json_lines(&text())),
        "json" => Table::of_objects(&serde_json::from_str::<Vec<Value>>(&text()).unwrap()),
        "prodigy" => tasks(json_lines(&text()), "/meta", |task| &task["accept"][0]),
        "doccano" => tasks(json_lines(&text()), "", |task| &task["label"][0]),
        "label-studio" => tasks(serde_json::from_str(&text()).unwrap(), "/data", |task| {
            let given = task["annotations"].get(0).unwrap_or(&task["predictions"][0]);
            &given["result"][0]["value"]["choices"][0]
        }),
        "replab" => Table::parse(&text().replace('"', "").to_lowercase().replace("polarity", "label"), '\t'),
        "fasttext" => {
            let rows =
                text().lines().map(|line| line["__label__".len()..].replacen(' ', ",", 1) + "\n").collect::<String>();
            Table::parse(&format!("label,text\n{rows}"), ',')
        }
        "xlsx" => {
            let sheet =
                calamine::open_workbook::<calamine::Xlsx<_>, _>(path).unwrap().worksheet_range_at(0).unwrap().unwrap();
            let mut rows = sheet.rows().map(|row| row.iter().map(ToString::to_string).collect());
            Table { header: rows.next().unwrap(), rows: rows.collect() }
        }
        _ => {
            let cell = |(name, field): (String, Field)| match field {
                Field::Str(text) => (name, json!(text)),
                Field::Long(class) => (name, json!(LABELS[class as usize])),
                other => (name, json!(other.to_string())),
            };
            let file = SerializedFileReader::new(std::fs::File::open(path).unwrap()).unwrap();
            let object = |row: parquet::record::Row| Value::Object(row.into_columns().into_iter().map(cell).collect());
            Table::of_objects(&Vec::from_iter(file.get_row_iter(None).unwrap().flatten().map(object)))
        }
    }
}

/// The rows as the program for that format would give them back. Those of Parquet come as CSV.
fn write(table: &Table, format: &str) -> Vec<u8> {
    let object =
        |row: &Vec<String>| Map::from_iter(table.header.iter().cloned().zip(row.iter().map(|cell| json!(cell))));
    let lines = |shape: fn(Map<String, Value>, Value) -> Value| {
        let line = |mut fields: Map<_, _>| {
            let label = fields.remove("label").unwrap();
            format!("{}\n", shape(fields, label))
        };
        String::from_iter(table.rows.iter().map(object).map(line)).into_bytes()
    };
    match format {
        "tsv" => table.to_csv().replace(',', "\t").into(),
        "replab" => table.to_csv().replace(',', "\t").replacen("label", "polarity", 1).into(),
        "json" => json!(Vec::from_iter(table.rows.iter().map(object))).to_string().into(),
        "jsonl" => String::from_iter(table.rows.iter().map(|row| format!("{}\n", json!(object(row))))).into(),
        "doccano" => lines(|mut fields, label| {
            fields.entry("text").or_insert("".into());
            fields.insert("label".into(), json!([label]));
            fields.into()
        }),
        "label-studio" => lines(
            |fields, label| json!({"data": fields, "annotations": [{"completed_by": 1, "result": [{"value": {"choices": [label]}}]}]}),
        ),
        "prodigy" => lines(|mut fields, label| {
            let answer = fields.remove("answer");
            json!({"text": "", "meta": fields, "accept": [label], "answer": answer})
        }),
        "fasttext" => {
            let line = |row: &Vec<String>| format!("__label__{}\n", row.join(" "));
            String::from_iter(table.rows.iter().map(line)).into()
        }
        "xlsx" => {
            let mut workbook = rust_xlsxwriter::Workbook::new();
            workbook.add_worksheet().write_row_matrix(0, 0, [&table.header].into_iter().chain(&table.rows)).unwrap();
            workbook.save_to_buffer().unwrap()
        }
        _ => table.to_csv().into(),
    }
}
