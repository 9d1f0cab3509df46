//! `arc artifact`, through the daemon.

use std::fs;

use arc_core::{Code, Error};
use arc_tests::Folder;
use arc_tests::cli::Cli;
use serde_json::json;

use crate::support::*;

#[test]
fn an_artifact_is_added_listed_got_verified_and_removed() {
    let folder = Folder::empty();
    folder.write("named-wrongly.png", sample("plain.gif"));
    let cli = Cli::new(folder.path());
    let receipt = cli.data(&["artifact", "add", "named-wrongly.png", "A square"]);
    let id = receipt["artifact_id"].as_str().unwrap();
    assert_eq!(receipt["media_type"], "image/gif");

    cli.text(&["daemon", "stop"]);
    assert_eq!(cli.data(&["artifact", "list"])["artifacts"], json!([receipt]));
    assert_eq!(cli.data(&["artifact", "get", id]), receipt);
    assert_eq!(cli.data(&["artifact", "verify"]), json!({"checked": 1, "problems": []}));

    fs::write(receipt["path"].as_str().unwrap(), "changed").unwrap();
    let verified = cli.run(&["artifact", "verify"], b"");
    let printed = String::from_utf8([verified.stdout, verified.stderr].concat()).unwrap();
    assert!(!verified.status.success() && printed.contains(id) && printed.contains("changed"), "{printed}");

    cli.text(&["artifact", "remove", id]);
    assert_eq!(cli.json(&["artifact", "get", id], b"").error().map(Error::code), Some(Code::NotFound));
    assert_eq!(blob_count(&cli.home), 0);
}

#[test]
fn the_limit_is_the_same_through_the_daemon() {
    let folder = Folder::empty();
    let cli = Cli::new(folder.path());
    let add =
        |bytes| cli.json(&["artifact", "add", "-", "Large"], &png_of_size(0, bytes)).error().map(Error::code);
    assert_eq!((add(8 << 20), add((8 << 20) + 1)), (None, Some(Code::TooLarge)));
}
