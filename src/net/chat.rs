//! A client of OpenAI's chat-completions protocol.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};
use ureq::http::{HeaderValue, Uri};
use ureq::{Agent, Proxy};

use crate::text::display::one_line;

pub const KEY_VARIABLE: &str = "CLOSECALL_API_KEY";
const PATH: &str = "/chat/completions";
const MOST_BYTES: u64 = 4 << 20;

#[derive(Clone, Serialize)]
pub struct Message {
    pub role: &'static str,
    pub content: String,
}

/// Why a request got no answer.
pub enum Failure {
    /// It may work later: after this long, if the server has said.
    Busy(String, Option<Duration>),
    /// The server will not take these messages.
    Refused(String),
    /// No other request will work either.
    Fatal(String),
}

pub struct Chat {
    agent: Agent,
    url: String,
    model: String,
    key: Option<String>,
    /// Reasoning models refuse a temperature.
    takes_temperature: AtomicBool,
}

impl Chat {
    /// `url` is the API's base, as in `http://localhost:8080/v1`, or the whole address of its chat completions.
    pub fn new(url: &str, model: &str, timeout: Duration) -> Result<Chat> {
        let uri = url.parse::<Uri>().ok().filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let uri = uri.context("--url must start with http:// or https://, as in http://localhost:8080/v1")?;
        let (authority, host) =
            (uri.authority().map_or("", |authority| authority.as_str()), uri.host().unwrap_or_default());
        ensure!(!authority.contains('@'), "--url may not hold a password; put the key in {KEY_VARIABLE}");

        let key = std::env::var(KEY_VARIABLE).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        ensure!(
            key.iter().all(|key| key.is_ascii() && HeaderValue::from_str(key).is_ok()),
            "{KEY_VARIABLE} has a character that no key has"
        );
        ensure!(
            key.is_none() || super::is_private_line(&uri),
            "the key would cross the network in the clear; use https://, or unset {KEY_VARIABLE} if {host} needs none"
        );

        // A proxy could read plain HTTP, and a redirect could lead anywhere.
        let proxy = Proxy::try_from_env().filter(|_| uri.scheme_str() == Some("https") && !super::is_loopback(&uri));
        let config =
            super::config().proxy(proxy).max_redirects(0).http_status_as_error(false).timeout_global(Some(timeout));
        let base = uri.path().trim_end_matches('/').trim_end_matches(PATH);
        let query = uri.query().map_or(String::new(), |query| format!("?{query}"));
        Ok(Chat {
            agent: config.build().new_agent(),
            url: format!("{}://{authority}{base}{PATH}{query}", uri.scheme_str().unwrap_or_default()),
            model: model.into(),
            key,
            takes_temperature: AtomicBool::new(true),
        })
    }

    /// The model's answer, which is empty if it declines to give one.
    pub fn complete(&self, messages: &[Message]) -> Result<String, Failure> {
        let mut request = json!({"model": self.model, "messages": messages});
        let has_temperature = self.takes_temperature.load(Ordering::Relaxed);
        if has_temperature {
            request["temperature"] = 0.into();
        }
        let (status, wait, body) = self.post(&request).map_err(|error| match error {
            ureq::Error::Timeout(_) => Failure::Busy("no answer in time; --timeout allows more".into(), None),
            ureq::Error::Io(error) if was_connected(&error) => Failure::Busy(error.to_string(), None),
            error => Failure::Fatal(format!("cannot reach the server: {error}")),
        })?;
        let reply: Value = serde_json::from_str(&body).unwrap_or_default();
        let said = [&reply["error"]["message"], &reply["error"], &reply["detail"]].into_iter().find_map(Value::as_str);
        let cause =
            format!("the server answered {status}: {}", one_line(&self.without_key(said.unwrap_or(&body)), 300));
        match (status, reply["choices"][0]["message"].as_object()) {
            (200..300, Some(message)) => {
                Ok(self.without_key(message.get("content").and_then(Value::as_str).unwrap_or_default()))
            }
            (200..300, None) => Err(Failure::Fatal(format!("{cause}\nThat is no chat completion; check --url."))),
            (300..400, _) => Err(Failure::Fatal(format!(
                "the server redirects ({status}), and posts go only to --url; give its final address"
            ))),
            (400, _) if has_temperature && cause.contains("temperature") => {
                self.takes_temperature.store(false, Ordering::Relaxed);
                self.complete(messages)
            }
            (401 | 403, _) => Err(Failure::Fatal(format!("{cause}\nCheck the key in {KEY_VARIABLE}."))),
            (404 | 405, _) => Err(Failure::Fatal(format!("{cause}\nCheck --llm, and --url, which often ends in /v1."))),
            (402, _) => Err(Failure::Fatal(cause)),
            (429, _) if reply["error"]["code"] == "insufficient_quota" => Err(Failure::Fatal(cause)),
            (408 | 429 | 500.., _) => Err(Failure::Busy(cause, wait)),
            _ => Err(Failure::Refused(cause)),
        }
    }

    /// The status, the wait that `Retry-After` asks for, and the body.
    fn post(&self, request: &Value) -> Result<(u16, Option<Duration>, String), ureq::Error> {
        let mut call = self.agent.post(&self.url).content_type("application/json");
        if let Some(key) = &self.key {
            call = call.header("Authorization", format!("Bearer {key}"));
        }
        let mut response = call.send(request.to_string())?;
        let wait = response.headers().get("Retry-After").and_then(|value| wait_in(value.to_str().ok()?));
        let body = response.body_mut().with_config().limit(MOST_BYTES).lossy_utf8(true).read_to_string()?;
        Ok((response.status().as_u16(), wait, body))
    }

    /// Some servers repeat a key that they refuse.
    fn without_key(&self, text: &str) -> String {
        // A short key of letters only, such as `none`, is a placeholder and may also be a label, so it is not redacted.
        let secret =
            self.key.as_deref().filter(|key| key.len() >= 8 || key.contains(|sign: char| !sign.is_alphabetic()));
        secret.map_or_else(|| text.into(), |key| text.replace(key, "[key]"))
    }
}

fn was_connected(error: &std::io::Error) -> bool {
    use std::io::ErrorKind::*;
    matches!(error.kind(), ConnectionReset | ConnectionAborted | BrokenPipe | UnexpectedEof)
}

/// `Retry-After` is a number of seconds or a date (RFC 9110, 10.2.3).
fn wait_in(header: &str) -> Option<Duration> {
    if let Ok(seconds) = header.trim().parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let until = jiff::fmt::rfc2822::parse(header).ok()?.timestamp();
    Some(Timestamp::now().duration_until(until).try_into().unwrap_or_default())
}
