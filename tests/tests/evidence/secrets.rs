//! Passwords that are typed by name, through the CLI and its daemon.

use std::path::Path;

use arc_core::Code;
use arc_tests::cli::Cli;
use arc_tests::{Folder, free_port, static_server};
use serde_json::json;

use crate::support::*;

const PASSWORD: &str = "s3same & \"öpen\"";
/// Part of it that every spelling has.
const TELLTALE: &str = "s3same";

/// It is as careless with the password as a page can be by accident.
const LOGIN: &str = r#"<!doctype html><meta charset=utf-8><title>Log in</title><link rel=icon href=data:,>
<label>User <input id=user></label> <label>Key <input id=key type=password></label>
<button onclick="key.type = 'text'">Show</button>
<button onclick="
  console.error('bad key ' + key.value);
  fetch('/login?key=' + encodeURIComponent(key.value));
  this.after(key.value.length == 15 ? 'Welcome ' + user.value : 'Wrong', ', you gave ' + key.value)">Enter</button>"#;

fn assert_in_no_file(folder: &Path) {
    for path in survey(folder).into_keys().filter(|path| path.is_file()) {
        assert!(
            memchr::memmem::find(&std::fs::read(&path).unwrap(), TELLTALE.as_bytes()).is_none(),
            "{}",
            path.display()
        );
    }
}

#[test]
fn a_password_reaches_its_field_and_nothing_else() {
    let (folder, out, port) = (Folder::with(&[("index.html", LOGIN)]), Folder::empty(), free_port());
    let (arc, url) = (Cli::new(folder.path()), format!("http://127.0.0.1:{port}/"));
    let said = |words: &[&str]| {
        let envelope = arc.json(words, b"");
        assert!(!json!(envelope).to_string().contains(TELLTALE), "{words:?}: {envelope:?}");
        envelope
    };
    let done = |words: &[&str]| said(words).into_result().unwrap();
    let refused = |words: &[&str]| said(words).error().unwrap().code();
    arc.text(&["room", "set", "--access", "full"]);
    assert!(
        arc.command(&["preview", "start", "web", "--port", &port.to_string(), "--"])
            .args(static_server(port))
            .output()
            .unwrap()
            .status
            .success()
    );

    // Typed as text, into a field whose name does not give it away.
    done(&["browser", "open", &url]);
    done(&["browser", "fill", "textbox \"User\"=ada", &format!("textbox \"Key\"={PASSWORD}")]);
    let saved = done(&["flow", "save", "log-in"]);
    assert_eq!(
        saved.data["steps"][1]["fields"],
        json!([{"on": "textbox \"User\"", "text": "ada"}, {"on": "textbox \"Key\"", "secret": "log-in-password"}])
    );
    let output = arc.run(&["--json", "flow", "run"], b"");
    let run = serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["data"]["runs"][0].take();
    assert_eq!(
        (output.status.code(), &run["steps"][1]["error"]["code"]),
        (Some(1), &json!("secret_missing"))
    );

    for wrong in ["", "abc\n", "two\nlines\n"] {
        assert_eq!(
            arc.json(&["secret", "set", "key"], wrong.as_bytes()).error().unwrap().code(),
            Code::InvalidArgument
        );
    }
    assert!(arc.json(&["secret", "set", "key"], format!("{PASSWORD}\r\n").as_bytes()).is_ok());
    assert_eq!(done(&["secret", "list"]).data, json!({"secrets": ["key"]}));
    done(&["browser", "open", &url]);
    assert_eq!(refused(&["browser", "type", "textbox \"Key\"", "--secret", "other"]), Code::SecretMissing);
    assert_eq!(refused(&["browser", "type", "textbox \"User\"", "--secret", "key"]), Code::NotActionable);
    assert_eq!(refused(&["browser", "fill", "--secret", "textbox \"User\"=key"]), Code::NotActionable);
    done(&["browser", "type", "textbox \"User\"", "ada"]);
    assert_eq!(refused(&["browser", "type", "--secret", "key"]), Code::NotActionable);
    done(&["browser", "press", "Tab"]);
    done(&["browser", "type", "--secret", "key"]);
    assert!(done(&["browser", "click", "button \"Enter\""]).text.contains("Welcome ada, you gave [masked]"));
    done(&["browser", "click", "button \"Show\"", "--view", "tree"]);
    assert_eq!(refused(&["browser", "type", "textbox \"Key\"", "--secret", "key"]), Code::NotActionable);
    done(&["browser", "close"]);

    // A file may hold a password as text, which its run must not repeat.
    let steps = format!(
        "{{ action = 'open', url = '{url}' }}, {{ action = 'type', on = 'textbox \"Key\"', text = 'other-{TELLTALE}' }},
         {{ action = 'click', on = 'button \"Enter\"' }},
         {{ action = 'type', on = 'textbox \"Key\"', secret = 'key' }}, {{ action = 'click', on = 'button \"Enter\"' }},
         {{ action = 'expect', text = 'Welcome' }}, {{ action = 'expect', clean = true, seconds = 0.2 }}"
    );
    let file = |name: &str| out.join(name).to_str().unwrap().to_owned();
    let output = arc.run(
        &["flow", "run", "-", "--junit", &file("junit.xml")],
        format!("name = 'careless'\nsteps = [{steps}]").as_bytes(),
    );
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(
        text.contains("failed at step 7") && text.contains("bad key [masked]") && !text.contains(TELLTALE),
        "{output:?}"
    );
    done(&["report", "-o", &file("report.html"), "--markdown", &file("report")]);
    for words in [&["calls"][..], &["room", "timeline"], &["preview", "logs", "web"], &["flow", "list"]] {
        done(words);
    }
    assert_in_no_file(out.path());
    assert_in_no_file(&arc.home);

    done(&["secret", "remove", "key"]);
    assert_eq!(refused(&["secret", "remove", "key"]), Code::NotFound);
}
