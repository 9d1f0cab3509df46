//! What the desk's server answers, and to whom.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use arc_core::Code;
use arc_tests::{Calls, Folder, eventually, listening};
use serde_json::json;

use crate::served::Served;

fn send(served: &Served, request: &str, headers: &str, body: &str) -> TcpStream {
    let mut stream = TcpStream::connect(("127.0.0.1", served.port())).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let rest =
        format!("Connection: close\r\nContent-Type: application/json\r\nContent-Length: {}", body.len());
    stream.write_all(format!("{request} HTTP/1.1\r\n{headers}{rest}\r\n\r\n{body}").as_bytes()).unwrap();
    stream
}

fn answer(mut stream: TcpStream) -> String {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).unwrap();
    String::from_utf8_lossy(&bytes).into_owned()
}

fn status(stream: TcpStream) -> u16 {
    answer(stream)[9..12].parse().unwrap()
}

fn host(served: &Served) -> String {
    format!("Host: 127.0.0.1:{}\r\n", served.port())
}

/// A request as the page makes it, to a path under the token.
fn as_the_page(served: &Served, method: &str, path: &str, body: &str) -> TcpStream {
    let headers = format!("{}Origin: http://127.0.0.1:{}\r\n", host(served), served.port());
    send(served, &format!("{method} /{}/{path}", served.token()), &headers, body)
}

#[test]
fn everything_needs_the_token_and_each_desk_has_a_new_one() {
    let mut served = Served::new(Folder::empty());
    let old = served.token().to_owned();
    served.restart();
    let token = served.token();
    assert!(token.len() >= 32 && token != old);
    for path in ["", "main.js", "api/rooms", "api/events"] {
        for wrong in [String::new(), format!("{old}/"), format!("{}/", &token[..31]), format!("{token}x/")] {
            assert_eq!(status(send(&served, &format!("GET /{wrong}{path}"), &host(&served), "")), 403);
        }
    }
    for path in ["", "main.js", "api/rooms"] {
        assert_eq!(status(as_the_page(&served, "GET", path, "")), 200, "{path}");
    }
}

#[test]
fn the_token_is_not_enough_under_another_host_or_origin() {
    let served = Served::new(Folder::empty());
    served.cli.text(&["room", "set", "--access", "full"]);
    let (own, port) = (host(&served), served.port());
    let read = format!("GET /{}/api/rooms", served.token());
    let write = format!("POST /{}/api/rooms/{}/make-safe", served.token(), served.room);
    for headers in [
        format!("Host: rebound.invalid:{port}\r\nOrigin: http://rebound.invalid:{port}\r\n"),
        format!("Host: rebound.invalid:{port}\r\n"),
        "Host: 127.0.0.1\r\n".to_owned(),
        String::new(),
        format!("{own}Origin: http://127.0.0.1:{}\r\n", port - 1),
        format!("{own}Origin: null\r\n"),
    ] {
        for request in [&read, &write] {
            assert_eq!(status(send(&served, request, &headers, "")), 403, "{headers}");
        }
    }
    assert_eq!(status(send(&served, &write, &own, "")), 403);
    assert_eq!(served.cli.data(&["room", "show"])["access"], "full");
}

#[test]
fn no_answer_may_be_framed_or_sets_a_cookie() {
    let served = Served::new(Folder::empty());
    let id = served.add_artifact("A square")["artifact_id"].as_str().unwrap().to_owned();
    let image = format!("api/rooms/{}/image?name={id}", served.room);
    let mut answers =
        ["", "icon.svg", "absent", &image].map(|path| answer(as_the_page(&served, "GET", path, ""))).to_vec();
    assert!(answers[3].contains("content-type: image/png"));
    answers.push(answer(send(&served, "GET /", &host(&served), "")));
    for answer in answers {
        for header in
            ["x-frame-options: DENY", "frame-ancestors 'none'", "referrer-policy: no-referrer", "nosniff"]
        {
            assert!(answer.contains(header), "{header} in {answer}");
        }
        assert!(!answer.contains("set-cookie") && !answer.contains("access-control-allow"));
    }
}

#[test]
fn nothing_on_it_widens_access() {
    let served = Served::new(Folder::with(&[(".env", "secret")]));
    let room = |method, route: &str, body| {
        as_the_page(&served, method, &format!("api/rooms/{}/{route}", served.room), body)
    };
    assert_eq!(status(room("POST", "make-safe?access=full", r#"{"access": "full"}"#)), 200);
    assert_eq!(served.cli.data(&["room", "show"])["access"], "safe");
    served.cli.text(&["room", "set", "--access", "full"]);
    served.cli.text(&["flow", "save", "home", "--steps", r#"[{"action": "wait", "seconds": 0.2}]"#]);
    served.cli.text(&["room", "set", "--access", "safe"]);
    for route in ["run-flow", "restart-target"] {
        assert!(
            answer(room("POST", route, r#"{"name": "home"}"#)).contains("full_access_required"),
            "{route}"
        );
    }
    served.cli.text(&["room", "set", "--access", "full"]);
    assert!(answer(room("GET", "file?name=.env", "")).contains("out_of_scope"));
}

#[tokio::test]
async fn no_agent_may_open_it() {
    let served = Served::new(Folder::empty());
    served.cli.text(&["room", "set", "--access", "full"]);
    let preview = json!({"verb": "open_preview", "url": served.url});
    assert_eq!(served.cli.refused("arc_ui_command", preview).await.code(), Code::UrlRefused);
    assert_eq!(
        served.cli.refused("arc_browser_open", json!({"url": served.url})).await.code(),
        Code::UrlRefused
    );
}

#[tokio::test]
async fn a_page_that_stops_reading_delays_nobody_and_ends_with_the_desk() {
    let mut served = Served::new(Folder::with(&[("large.txt", &"x".repeat(2_000_000))]));
    let _asleep = as_the_page(&served, "GET", "api/events", "");
    served.has_listeners(1).await;
    // More than the socket's buffers and the listener's queue hold together.
    for _ in 0..16 {
        served.ui(json!({"verb": "open_preview", "path": "large.txt"})).await;
    }
    assert_eq!(status(as_the_page(&served, "GET", "api/rooms", "")), 200);

    served.stop();
    served.has_listeners(0).await;
    eventually("the port was closed", async || !listening(served.port())).await;
}
