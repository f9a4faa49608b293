//! The formats of other services and programs, on invented posts.

use std::io::{Cursor, Write};

use closecall::formats::{Input, ReadOptions};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::common::{Folder, json_lines, seeded, zipped};

const PUBLIC: &str = "https://www.w3.org/ns/activitystreams#Public";

/// A name, a file, and its posts' ids, texts and labels. `-` is a derived id, or no label.
fn samples() -> Vec<(&'static str, Vec<u8>, Vec<&'static str>)> {
    let lines = |records: &[Value]| String::from_iter(records.iter().map(|record| format!("{record}\n"))).into_bytes();
    let pretty = |document: Value| format!("{document:#}").into_bytes();
    let v1 = |id: &str, text: &str| json!({"id": 1.5e18, "id_str": id, "text": text, "user": {"screen_name": "ann"}});
    let mut retweet = v1("2", "RT @ann: cut…");
    retweet["retweeted_status"] = v1("9", "cut…");
    retweet["retweeted_status"]["extended_tweet"] = json!({"full_text": "whole &lt;3"});
    let protected = json!({"id_str": "3", "text": "secret", "user": {"screen_name": "bo", "protected": true}});
    let page = json!({
        "data": [{"id": "1", "text": "cut…", "note_tweet": {"text": "long"}}, {"id": "2", "text": "RT @bo: c…", "referenced_tweets": [{"type": "retweeted", "id": "9"}]}],
        "includes": {"tweets": [{"id": "9", "text": "context", "author_id": "7"}], "users": [{"id": "7", "username": "bo"}]},
    });
    let toot = |id: &str, visibility: &str| json!({"id": id, "visibility": visibility, "spoiler_text": "rant", "content": "<p>a &amp;amp; b<br>c</p><p>d</p>", "account": {"acct": "cy"}});
    let skeet = json!({"uri": "at://a/p/1", "author": {"handle": "di.example"}, "record": {"text": "x &amp; y"}});
    let event = |operation: &str| json!({"did": "d", "kind": "commit", "commit": {"operation": operation, "collection": "app.bsky.feed.post", "rkey": "k", "record": {"text": "hi"}}});
    let choice = |name: &str| json!({"result": [{"value": {"choices": [name]}}]});
    let task = |id: &str, annotations: Value| json!({"id": 5, "data": {"tweet_id": id, "text": "t"}, "annotations": annotations, "predictions": [choice("Neutral")]});
    let answer =
        |answer: &str| json!({"text": answer, "meta": {"tweet_id": answer}, "accept": ["positive"], "answer": answer});
    let script = |name: &str, list: Value| format!("window.YTD.{name}.part0 = {list:#}");
    let archived = |id: &str, text: &str| json!([{"tweet": {"id_str": id, "full_text": text, "created_at": "Mon Mar 04 08:07:20 +0000 2024"}}]);
    let archive = zipped(&[
        ("data/tweets-part1.js", script("tweets", archived("2", "later"))),
        ("data/tweets.js", script("tweets", archived("1", "A long… https://t.co/x"))),
        (
            "data/note-tweet.js",
            script(
                "note_tweet",
                json!([{"noteTweet": {"createdAt": "2024-03-04T08:07:21.000Z", "core": {"text": "A long story"}}}]),
            ),
        ),
        ("data/direct-messages.js", script("direct_messages", archived("3", "secret"))),
    ]);
    let note = |id: &str, to: &str| json!({"type": "Create", "actor": "cy", "to": [to], "object": {"id": id, "type": "Note", "to": [to], "content": "<p>hello</p>"}});
    let annotator = |label: &str| format!("{}\n", json!({"id": 4, "text": "t", "label": [label]}));
    vec![
        (
            "v1",
            lines(&[json!({"limit": {"track": 1}}), v1("1", "a &amp;amp; b"), retweet, protected]),
            vec!["1|a &amp; b|-", "2|RT @ann: whole <3|-"],
        ),
        ("v1 search", pretty(json!({"statuses": [v1("1", "a")], "search_metadata": {}})), vec!["1|a|-"]),
        ("v2", lines(&[json!({"meta": {"result_count": 0}}), page]), vec!["1|long|-", "2|RT @bo: context|-"]),
        ("twarc-csv", "id,retweeted_username,text,__twarc.version\n1,bo,a\\nb,2\n".into(), vec!["1|RT @bo: a\nb|-"]),
        (
            "snscrape",
            lines(&[
                json!({"id": 1.7e18, "url": "https://x.example/a/status/17", "rawContent": "raw", "renderedContent": "shown", "user": {}}),
            ]),
            vec!["17|raw|-"],
        ),
        (
            "mastodon",
            pretty(json!([toot("1", "unlisted"), toot("2", "private"), toot("3", "direct")])),
            vec!["1|rant\n\na &amp; b\nc\n\nd|-"],
        ),
        (
            "bluesky",
            lines(&[json!({"feed": [{"post": skeet, "reason": {"$type": "#reasonRepost", "uri": "at://r"}}]})]),
            vec!["at://r|RT @di.example: x &amp; y|-"],
        ),
        ("jetstream", lines(&[event("delete"), event("create")]), vec!["at://d/app.bsky.feed.post/k|hi|-"]),
        (
            "label studio",
            pretty(json!([
                task("1", json!([choice("Positive")])),
                task("2", json!([choice("Positive"), choice("Negative")]))
            ])),
            vec!["1|t|positive", "2|t|-"],
        ),
        (
            "label studio, flat",
            "id,annotation_id,text,sentiment\n1,1,t,Positive\n1,2,t,Negative\n2,3,t,Neutral\n".into(),
            vec!["-|t|-", "-|t|neutral"],
        ),
        ("prodigy", lines(&[answer("accept"), answer("reject")]), vec!["accept|accept|positive", "reject|reject|-"]),
        (
            "doccano",
            zipped(&[("ann.jsonl", annotator("neutral")), ("bo.jsonl", annotator("neutral"))]),
            vec!["-|t|neutral"],
        ),
        ("fasttext", "__label__pos fine\nboth __label__pos __label__neg".into(), vec!["-|fine|positive", "-|both|-"]),
        ("x archive", archive, vec!["1|A long story|-", "2|later|-"]),
        ("array", r#"["just text", {"id": 2, "text": "]},"}]"#.into(), vec!["-|just text|-", "2|]},|-"]),
        ("xlsx", workbook(), vec!["1764690391348183185|=text|positive", "-|rounded|-"]),
        ("xls", include_bytes!("../fixtures/posts.xls").into(), vec!["7|A warm café|positive", "8|Shut again|-"]),
        ("ods", include_bytes!("../fixtures/posts.ods").into(), vec!["7|A warm café|positive", "8|Shut again|-"]),
        (
            "v2, with posts for tweets",
            pretty(json!({
                "data": [{"id": "1", "text": "cut…", "note_post": {"text": "long"}}, {"id": "2", "text": "RT @bo: c…", "referenced_posts": [{"type": "retweeted", "id": "9"}]}],
                "includes": {"posts": [{"id": "9", "text": "context", "author_id": "7"}], "users": [{"id": "7", "username": "bo"}]},
            })),
            vec!["1|long|-", "2|RT @bo: context|-"],
        ),
        (
            "zeeschuimer",
            lines(&[
                json!({"item_id": "5", "source_platform": "twitter.com", "data": {"rest_id": "5", "legacy": {"full_text": "a &amp; b"}}}),
            ]),
            vec!["5|a & b|-"],
        ),
        (
            "mastodon context",
            pretty(
                json!({"ancestors": [toot("1", "public")], "descendants": [toot("2", "direct"), toot("3", "public")]}),
            ),
            vec!["1|rant\n\na &amp; b\nc\n\nd|-", "3|rant\n\na &amp; b\nc\n\nd|-"],
        ),
        (
            "mastodon archive",
            pretty(
                json!({"type": "OrderedCollection", "orderedItems": [note("1", PUBLIC), note("2", "https://m.example/bo")]}),
            ),
            vec!["1|hello|-"],
        ),
        (
            "argilla",
            lines(&[
                json!({"id": "1", "text": "t", "mood.responses": ["positive"], "mood.responses.status": ["submitted"], "mood.suggestion": "neutral"}),
            ]),
            vec!["1|t|positive"],
        ),
        (
            "label studio, taxonomy",
            pretty(json!([task("1", json!([{"result": [{"value": {"taxonomy": [["Negative"]]}}]}]))])),
            vec!["1|t|negative"],
        ),
    ]
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(bytes).unwrap();
    gzip.finish().unwrap()
}

fn workbook() -> Vec<u8> {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook.add_worksheet().write(0, 0, "A cover sheet").unwrap();
    let sheet =
        workbook.add_worksheet().write(0, 1, "Mentions").unwrap().write_row(2, 1, ["ID", "Text", "Sentiment"]).unwrap();
    sheet
        .write_row(3, 1, ["1764690391348183185", "=text", "Positive"])
        .unwrap()
        .write(5, 1, 1.76469583978684e18)
        .unwrap()
        .write(5, 2, "rounded")
        .unwrap();
    workbook.save_to_buffer().unwrap()
}

pub fn posts(folder: &Folder) -> Vec<String> {
    let post = |row: &Value| {
        let [id, text, label] = ["id", "text", "label"].map(|column| row[column].as_str().unwrap());
        format!(
            "{}|{text}|{}",
            if id.starts_with("cc") { "-" } else { id },
            if row["source"] == "imported" { label } else { "-" }
        )
    };
    folder.rows("export").iter().map(post).collect()
}

#[test]
fn each_format_is_found_from_its_content_even_inside_gzip() {
    for (name, file, expected) in samples() {
        let (first, second) = file.split_at(file.len() / 2);
        for file in [file.clone(), [gzipped(first), gzipped(second)].concat()] {
            assert_eq!(posts(&Folder::with("file", file)), expected, "{name}");
        }
    }
}

#[test]
fn an_archive_is_read_from_its_folder_or_its_posts_but_never_its_messages() {
    let (_, archive, expected) = samples().into_iter().find(|sample| sample.0 == "x archive").unwrap();
    let folder = Folder::new();
    zip::ZipArchive::new(Cursor::new(archive)).unwrap().extract(folder.path("archive")).unwrap();
    folder.fails("import archive/data/direct-messages.js", &["only the posts"]);
    folder.ok("import archive/data/tweets.js");
    assert_eq!(posts(&folder), expected[..1]);
    folder.ok("import archive").says(&["2 read, 1 added, 1 already there"]);
}

#[test]
fn an_archive_gives_community_posts_and_last_edits_but_no_circle_post() {
    let script = |name: &str, tweets: &[Value]| {
        format!("window.YTD.{name}.part0 = {}", Value::from_iter(tweets.iter().map(|tweet| json!({"tweet": tweet}))))
    };
    let edited =
        |id: &str| json!({"id_str": id, "full_text": id, "edit_info": {"initial": {"editTweetIds": ["1", "2"]}}});
    let [circle, community] = ["3", "4"].map(|id| json!({"id_str": id, "full_text": id}));
    let archive = zipped(&[
        ("data/tweets.js", script("tweets", &[edited("1"), edited("2"), circle.clone()])),
        ("data/twitter-circle-tweet.js", script("twitter_circle_tweet", &[circle])),
        ("data/community-tweet.js", script("community_tweet", &[community])),
    ]);
    let mut ids = Folder::with("a.zip", archive).exported("id");
    ids.sort();
    assert_eq!(ids, ["2", "4"]);
}

#[test]
fn damaged_files_never_panic_or_hang() {
    let exporter = Folder::with("a.csv", "id,text,label\n1,one,positive\n2,two,\n");
    exporter.ok("export -o a.parquet");
    let files = Vec::from_iter(
        samples().into_iter().map(|sample| sample.1).chain([std::fs::read(exporter.path("a.parquet")).unwrap()]),
    );
    let damage = prop::collection::vec(
        (any::<prop::sample::Index>(), prop_oneof![any::<u8>(), prop::sample::select(&b"\"{}[],\\\n\r\t"[..])], 0..3),
        1..4,
    );
    proptest!(seeded(1500), |(mut file in prop::sample::select(files), damage in damage)| {
        for (place, byte, kind) in damage {
            let at = place.index(file.len());
            match kind {
                0 => file[at] = byte,
                1 => file.insert(at, byte),
                _ => file.truncate(at + 1),
            }
        }
        let options = ReadOptions { keep_extra: true, ..ReadOptions::default() };
        match Input::from_reader("damaged", Cursor::new(file), &options).and_then(Input::all) {
            Ok(rows) => prop_assert!(rows.iter().flat_map(|row| &row.1).all(|record| !record.post.text.trim().is_empty())),
            Err(error) => prop_assert_eq!(error.to_string(), "damaged"),
        }
    });
}

#[test]
fn limits_are_stated_in_refusals() {
    let folder = Folder::new();
    let deep = format!("{}{}", "[".repeat(5000), "]".repeat(5000));
    folder.write(
        "a.jsonl",
        format!(
            "{{\"text\":\"{}\"}}\n{{\"text\":\"deep\",\"x\":{deep}}}\n{{\"text\":\"fine\"}}\n",
            "a".repeat(100_001)
        ),
    );
    folder.ok("import a.jsonl").says(&[
        "line 1: skipped: the text is over the limit of 100 kB",
        "line 2: skipped: it nests deeper",
        "1 added",
    ]);
    folder.write("endless.gz", gzipped(&b"a".repeat(1 << 20)).repeat(40));
    folder.fails("import endless.gz", &["over the limit of 32 MB"]);
    folder.write("bomb.zip", zipped(&[("a.csv", "\n".repeat(70 << 20))]));
    folder.fails("import bomb.zip", &["a.csv", "unpacks to more than"]);
    folder.write("cut.gz", &gzipped(&b"one post\n".repeat(99))[..20]);
    folder.fails("import cut.gz", &["cut short"]);
}

#[test]
fn an_array_on_one_line_streams_past_the_record_limit() {
    let folder = Folder::new();
    let record = format!("{{\"text\":\"good\",\"padding\":\"{}\"}}", "x".repeat(10_000));
    folder.write("a.json", format!("[{}]", vec![record; 4000].join(",")));
    assert_eq!(json_lines(&folder.ok("classify a.json --format jsonl").stdout).len(), 4000);
}

#[test]
fn a_dry_run_stores_nothing_and_an_import_can_be_taken_back() {
    let folder = Folder::new();
    folder.write("right.csv", "id,text\n1,right\n");
    folder.write("wrong.csv", "id,text,shoe\n2,wrong,9\n3,decided,9\n");
    folder.ok("import --dry-run wrong.csv").says(&["CSV", "text = text", "decided", "2 added"]);
    assert!(!folder.path("closecall.db").exists());
    folder.ok("import right.csv wrong.csv");
    folder.ok("label 3 neutral");
    folder.ok("import --undo").says(&["wrong.csv: 1 post removed, 1 kept"]);
    folder.ok("import --dry-run wrong.csv").says(&["1 added, 1 already there"]);
    assert_eq!(folder.exported("text"), ["right", "decided"]);
    folder.fails("import --undo wrong.csv", &["has added no posts"]);
}

#[test]
fn an_unclear_date_is_kept_as_written_until_its_order_is_given() {
    for (flags, time) in [("", "03/04/2024"), ("--date-order dmy", "2024-04-03T00:00:00")] {
        let folder = Folder::new();
        folder.write("a.csv", "text,date\nhello,03/04/2024\n");
        assert_eq!(folder.ok(&format!("import a.csv {flags}")).stdout.contains("--date-order"), flags.is_empty());
        assert_eq!(folder.exported("time"), [time]);
    }
}
