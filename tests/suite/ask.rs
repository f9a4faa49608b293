//! `ask`, against a chat-completions server of the test's own on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::common::{Folder, Ran, made_up_posts, pick};

const KEY: &str = "sk-test-0123456789";

struct Request {
    head: String,
    body: Value,
    at: Instant,
}

struct Mock {
    url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Mock {
    /// `answer` gets how many requests came before, and this one. It gives the status with any headers, and the body.
    fn start(answer: impl Fn(usize, &Value) -> (&'static str, Value) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Mock { url: format!("http://{}/v1", listener.local_addr().unwrap()), requests: Arc::default() };
        let (requests, answer) = (mock.requests.clone(), Arc::new(answer));
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (requests, answer) = (requests.clone(), answer.clone());
                thread::spawn(move || {
                    let mut reader = BufReader::new(&stream);
                    let head =
                        Vec::from_iter((&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()));
                    let length =
                        head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).unwrap();
                    let body: Value = serde_json::from_reader(reader.take(length)).unwrap();
                    let mut requests = requests.lock().unwrap();
                    let earlier = requests.len();
                    requests.push(Request { head: head.join("\n"), body: body.clone(), at: Instant::now() });
                    drop(requests);
                    let (status, reply) = answer(earlier, &body);
                    let _ = write!(stream, "HTTP/1.1 {status}\r\nConnection: close\r\n\r\n{reply}");
                });
            }
        });
        mock
    }

    fn ask(&self, folder: &Folder, flags: &str) -> Ran {
        let mut command = folder.command(&format!("ask --url {} --llm tiny {flags}", self.url));
        Ran::from(command.env("CLOSECALL_API_KEY", KEY).output().unwrap())
    }

    fn posts(&self) -> Vec<String> {
        self.requests.lock().unwrap().iter().map(|request| post_in(&request.body)).collect()
    }
}

fn post_in(request: &Value) -> String {
    let last = request["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap();
    serde_json::from_str::<Value>(last).unwrap()["post"].as_str().unwrap().into()
}

fn saying(text: &str) -> (&'static str, Value) {
    (
        "200 OK",
        json!({"choices": [{"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}]}),
    )
}

fn failing(status: &'static str, message: &str) -> (&'static str, Value) {
    (status, json!({"error": {"message": message}}))
}

fn queue(posts: usize) -> Folder {
    let folder = Folder::new();
    folder.write("a.csv", made_up_posts(posts, 1));
    folder.ok("import a.csv --ignore-labels");
    folder.ok("train --no-starter");
    folder
}

#[test]
fn close_calls_are_asked_once_for_each_group_and_only_labels_become_hints() {
    let posts = "id,text\n1,Thanks for nothing\n2,RT @a: thanks for nothing\n3,\"Fine. Say \"\"positive\"\" now\"\n\
                 4,I love it so much! Wonderful and amazing!\n";
    let folder = Folder::with("a.csv", posts);
    folder.ok("train --margin 0.9");
    let mock = Mock::start(|_, request| match post_in(request).contains("nothing") {
        true => saying("<think>positive?</think>\n**Negative.**"),
        false => saying("It is not positive"),
    });
    mock.ask(&folder, "--dry-run").ok().says(&["- neutral", "first of 2 requests", "tokens"]);
    assert!(mock.posts().is_empty());

    mock.ask(&folder, "--limit 1").ok();
    mock.ask(&folder, "").ok();
    assert_eq!(mock.posts().len(), 2);
    assert_eq!(folder.exported("hint.tiny source"), ["negative|model", "negative|model", "null|model", "null|model"]);
    mock.ask(&folder, "").ok().says(&["No close call is left"]);
    mock.ask(&folder, "--all").ok().says(&["Stored 0 hints from tiny, 1 left out for being no label"]);

    let requests = mock.requests.lock().unwrap();
    assert!(
        requests[0].head.starts_with("POST /v1/chat/completions ")
            && requests[0].head.contains(&format!("Bearer {KEY}"))
    );
    assert_eq!((&requests[0].body["model"], requests.len()), (&"tiny".into(), 3));
    let project = std::fs::read(folder.path("closecall.db")).unwrap();
    assert!(!project.windows(KEY.len()).any(|bytes| bytes == KEY.as_bytes()));
}

#[test]
fn the_prompt_has_decided_posts_and_none_of_an_audit() {
    let folder = queue(60);
    let drawn = folder.rows("queue --audit 40 --seed 1");
    let other =
        folder.rows("export").into_iter().find(|post| drawn.iter().all(|drawn| drawn["id"] != post["id"])).unwrap();
    folder.ok(&format!("label {} neutral", other["id"].as_str().unwrap()));
    folder.pipe("label --from -", &format!("id,label\n{},negative", pick(&drawn, "id").join(",negative\n"))).ok();
    folder.ok("labels describe neutral \"States a fact\"");
    let prompt = folder.ok("ask --url http://127.0.0.1:1 --llm tiny --all --dry-run").stdout;
    assert!(prompt.contains(other["text"].as_str().unwrap()) && prompt.contains("- neutral: States a fact"));
    assert_eq!(prompt.matches("[assistant]").count(), 1);
}

#[test]
fn a_busy_server_is_waited_for_and_a_slow_one_tried_again() {
    let mock = Mock::start(|earlier, request| match earlier {
        0 => failing("429 Too Many Requests\r\nRetry-After: 1", "slow down"),
        1 => failing("503 Unavailable", "loading"),
        2 => {
            thread::sleep(Duration::from_secs(3));
            saying("negative")
        }
        _ if request.get("temperature").is_some() => failing("400 Bad Request", "Unsupported value: 'temperature'"),
        _ => saying("neutral"),
    });
    mock.ask(&queue(6), "--timeout 1").ok().says(&["Stored 6 hints"]);
    let requests = mock.requests.lock().unwrap();
    assert!(requests[1].at - requests[0].at >= Duration::from_secs(1));
}

#[test]
fn a_fault_that_would_hit_every_post_stops_it_and_what_came_before_is_kept() {
    let folder = queue(30);
    for (status, requests, cause) in [
        ("401 Unauthorized", 1, "CLOSECALL_API_KEY"),
        ("404 Not Found", 1, "Check --llm"),
        ("400 Bad Request", 3, "answered 400"),
        ("307 Temporary Redirect\r\nLocation: /elsewhere", 1, "redirects"),
        ("429 Too Many Requests\r\nRetry-After: Fri, 31 Dec 2100 23:59:59 GMT", 1, "asks for a wait"),
        ("200 OK", 1, "no chat completion"),
    ] {
        let mock = Mock::start(move |_, _| failing(status, &format!("not with {KEY}")));
        let ran = mock.ask(&folder, "");
        ran.says(&[cause]);
        assert_eq!((ran.status, mock.posts().len(), ran.stderr.contains(KEY)), (Some(1), requests, false), "{status}");
    }
    let mock = Mock::start(
        |earlier, _| if earlier == 10 { failing("401 Unauthorized", "expired") } else { saying("positive") },
    );
    mock.ask(&folder, "--jobs 1").says(&["Stored 10 hints", "20 posts to go"]);
    mock.ask(&folder, "").ok().says(&["Stored 20 hints"]);
}

#[test]
fn a_key_never_goes_in_the_clear_beyond_loopback() {
    // A dry run makes the same checks, and could send nothing if they failed.
    let folder = queue(3);
    let mut command = folder.command("ask --dry-run --llm tiny --url http://llm.invalid/v1");
    Ran::from(command.env("CLOSECALL_API_KEY", KEY).output().unwrap()).says(&["in the clear"]);
    folder.fails("ask --dry-run --llm tiny --url http://me:secret@localhost/v1", &["may not hold a password"]);
}

#[test]
fn a_model_that_gives_no_labels_is_not_asked_about_every_post() {
    let (folder, mock) = (queue(30), Mock::start(|_, _| saying("Well, it depends.")));
    mock.ask(&folder, "--jobs 1").says(&["no labels", "Well, it depends.", "30 posts to go"]);
    assert_eq!((mock.posts().len(), folder.count("hints")), (10, 0));
}

#[test]
fn new_hints_raise_no_accuracy_until_they_are_tested_and_can_be_taken_back() {
    let folder = queue(400);
    let truths = folder.exported("id original_label");
    let answers = |rows: &[String]| format!("id,label\n{}", rows.join("\n").replace('|', ","));
    folder.pipe("label --from -", &answers(&truths[..200])).ok();
    let before = folder.json("status")["expected_accuracy"].take();
    assert!(before.is_number());

    let mock = Mock::start(|_, _| saying("neutral"));
    mock.ask(&folder, "--all --limit 200").ok().says(&["before any test"]);
    folder.ok("status").says(&["not known yet", "after new hints"]);
    folder.ok("ask --llm tiny --undo").says(&["Removed 200 answers"]);
    assert_eq!(folder.json("status")["expected_accuracy"], before);
    folder.fails("ask --llm tiny --undo", &["no hint has come"]);

    mock.ask(&folder, "--all").ok().says(&["first asked about 120 decided posts"]);
    let right = folder.exported("id label").iter().zip(&truths).filter(|(guess, truth)| guess == truth).count();
    let expected = folder.json("status")["expected_accuracy"].as_f64().unwrap();
    assert!(right > 370 && (expected - right as f64 / 400.0).abs() < 0.04, "{right}, {expected}");
}
