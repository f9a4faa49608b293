//! `titles`, against a server of the test's own on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;

use crate::common::Folder;

pub struct Server {
    pub port: u16,
    pub requests: Arc<Mutex<Vec<String>>>,
    /// The header lines of all requests, in lower case.
    pub headers: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// `answer` gets a request's path and the port, and gives the response after `HTTP/1.1 `.
    pub fn start(answer: impl Fn(&str, u16) -> Vec<u8> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let server = Server { port, requests: Arc::default(), headers: Arc::default() };
        let (requests, headers, answer) = (server.requests.clone(), server.headers.clone(), Arc::new(answer));
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (requests, headers, answer) = (requests.clone(), headers.clone(), answer.clone());
                thread::spawn(move || {
                    let head = Vec::from_iter(
                        BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()),
                    );
                    let path = head[0].split(' ').nth(1).unwrap();
                    requests.lock().unwrap().push(path.into());
                    headers.lock().unwrap().extend(head[1..].iter().map(|line| line.to_lowercase()));
                    let _ = stream.write_all(&[b"HTTP/1.1 ", &answer(path, port)[..]].concat());
                });
            }
        });
        server
    }
}

fn pages() -> Server {
    let page = |body: &str| format!("200 OK\r\nConnection: close\r\nContent-Type: text/html\r\n\r\n{body}");
    let redirect = |to: &str| format!("302 Found\r\nConnection: close\r\nContent-Length: 0\r\nLocation: {to}\r\n\r\n");
    Server::start(move |path, port| {
        match path {
            "/page" => page("<script>'<title>no</title>'</script><TITLE>\n Bags &amp; bikes\x1b </TITLE>"),
            "/moved" => redirect("/page"),
            "/elsewhere" => redirect(&format!("http://127.0.0.1:{port}/secret")),
            "/loop" => redirect("/loop"),
            "/huge" => page(&(" ".repeat(1 << 20) + "<title>too far</title>")),
            "/slow" => loop {
                thread::park();
            },
            _ => "404 Not Found\r\nConnection: close\r\n\r\n".into(),
        }
        .into()
    })
}

fn linking_to(server: &Server, paths: &[&str]) -> Folder {
    Folder::with(
        "a.txt",
        String::from_iter(paths.iter().map(|path| format!("see http://localhost:{}{path}.\n", server.port))),
    )
}

#[test]
fn loopback_is_refused_by_default_and_after_a_redirect() {
    let server = pages();
    let folder = linking_to(&server, &["/elsewhere"]);
    folder.ok("titles").says(&["1 refused", "--allow-private"]);
    assert_eq!(server.requests.lock().unwrap().len(), 0);
    folder.ok("titles --allow-private=localhost").says(&["1 refused"]);
    assert_eq!(*server.requests.lock().unwrap(), ["/elsewhere"]);
}

#[test]
fn titles_are_fetched_within_limits_and_only_failures_are_tried_again() {
    let server = pages();
    let folder = linking_to(&server, &["/page", "/moved", "/loop", "/huge", "/gone", "/slow", "/page"]);
    folder
        .ok("titles --allow-private --timeout 3")
        .says(&["6 new links: 2 with a title, 3 without, 0 refused, 1 failed"]);
    let title = "Bags & bikes\u{fffd}";
    assert_eq!(folder.exported("title"), [title, title, "null", "null", "null", "null", title]);
    server.requests.lock().unwrap().clear();
    folder.ok("titles --allow-private --timeout 1").says(&["1 new link"]);
    assert!(server.requests.lock().unwrap().iter().all(|path| path == "/slow"));
}

#[test]
fn a_title_is_the_pages_own_in_its_declared_charset() {
    let server = Server::start(|path, port| {
        let onward = format!("<meta http-equiv=refresh content='0; url=http://localhost:{port}/picture'><title>Wait");
        let (kind, body): (_, &[u8]) = match path {
            "/header" => ("; charset=koi8-r", b"<title>\xc4\xc1</title>"),
            "/meta" => ("", b"<meta charset=macintosh><title>th\x8e</title>"),
            "/picture" => ("", b"<svg><title>Logo</title></svg><title>Ferries</title>"),
            "/onward" => ("", onward.as_bytes()),
            _ => ("", b"<title>Redirecting...</title>"),
        };
        [format!("200 OK\r\nConnection: close\r\nContent-Type: text/html{kind}\r\n\r\n").as_bytes(), body].concat()
    });
    let folder = linking_to(&server, &["/header", "/meta", "/picture", "/onward", "/stub"]);
    folder.ok("titles --allow-private");
    assert_eq!(folder.exported("title"), ["да", "thé", "Ferries", "Ferries", "null"]);
}
