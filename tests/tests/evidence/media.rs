//! What may be stored, and what is said about it.

use std::fs;

use arc_core::Code;
use arc_core::tools::{GetArtifact, ListArtifacts, PutArtifact};
use arc_tests::{Calls, Fixture, Folder, tokens};
use serde_json::json;

use crate::support::*;

const LIMIT: usize = 8 << 20;

#[tokio::test]
async fn the_four_formats_are_told_by_content_and_stored_unchanged() {
    let fixture = Fixture::new(Folder::empty());
    for (name, media_type) in [
        ("plain.png", "image/png"),
        ("plain.gif", "image/gif"),
        ("baseline.jpg", "image/jpeg"),
        ("progressive.jpg", "image/jpeg"),
        ("lossy.webp", "image/webp"),
        ("lossless.webp", "image/webp"),
        ("animated.webp", "image/webp"),
    ] {
        let bytes = sample(name);
        let receipt = fixture.agent.ok("arc_artifact", put_arguments(&bytes)).await.data;
        let facts = ["media_type", "width", "height", "bytes", "sha256", "replayed"].map(|key| &receipt[key]);
        assert_eq!(json!(facts), json!([media_type, 24, 16, bytes.len(), sha256(&bytes), false]), "{name}");
        assert_eq!(fs::read(receipt["path"].as_str().unwrap()).unwrap(), bytes, "{name}");
    }
}

#[tokio::test]
async fn anything_else_is_unsupported() {
    let fixture = Fixture::new(Folder::empty());
    let mut no_width = png(0);
    no_width[16..20].fill(0);
    for bytes in [
        b"<svg xmlns='http://www.w3.org/2000/svg' width='1' height='1'/>".to_vec(),
        b"<!doctype html><title>GIF89a</title>".into(),
        b"%PDF-1.7 and some more bytes".into(),
        b"RIFF\x24\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x44\xac\0\0".into(),
        b"GIF8 is how this text happens to start".into(),
        b"\x89PNG\r\n\x1a\n<html><script></script></html>".into(),
        b"\xff\xd8\xff".into(),
        png(0)[..20].into(),
        no_width,
    ] {
        let claimed = format!("data:image/png;base64,{}", base64(&bytes));
        let refusal =
            fixture.agent.refused("arc_artifact", with(put_arguments(b""), "data_base64", claimed)).await;
        assert_eq!(refusal.code(), Code::UnsupportedMedia, "{}", bytes.escape_ascii());
    }
    assert_eq!(fixture.room.artifacts().await.unwrap(), []);
}

#[tokio::test]
async fn a_damaged_header_is_stored_or_refused_but_breaks_nothing() {
    let fixture = Fixture::new(Folder::empty());
    for name in ["plain.png", "plain.gif", "baseline.jpg", "lossy.webp", "lossless.webp", "animated.webp"] {
        let whole = sample(name);
        for at in 1..whole.len().min(34) {
            let mut smudged = whole.clone();
            smudged[at..].iter_mut().take(4).for_each(|byte| *byte = if at % 2 == 0 { 0xff } else { 0 });
            for bytes in [whole[..at].to_vec(), smudged] {
                let refusal = fixture.agent.call(PutArtifact::new(bytes, "Damaged")).await.err();
                assert!(refusal.is_none_or(|error| error.code() == Code::UnsupportedMedia), "{name} at {at}");
            }
        }
    }
}

#[tokio::test]
async fn one_byte_over_the_limit_is_too_large() {
    let Fixture { agent, host: _host, .. } = &Fixture::new(Folder::empty());
    assert_eq!(agent.ok("arc_artifact", put_arguments(&png_of_size(0, LIMIT))).await.data["bytes"], LIMIT);
    let over = png_of_size(0, LIMIT + 1);
    assert_eq!(agent.refused("arc_artifact", put_arguments(&over)).await.code(), Code::TooLarge);
    assert_eq!(agent.call(PutArtifact::new(over, "Large")).await.unwrap_err().code(), Code::TooLarge);

    // This is not base64, which only decoding it would show.
    let undecodable = with(put_arguments(b""), "data_base64", "!".repeat(12 << 20));
    assert_eq!(agent.refused("arc_artifact", undecodable).await.code(), Code::TooLarge);
}

#[tokio::test]
async fn base64_may_be_spelled_in_the_usual_ways() {
    let fixture = Fixture::new(Folder::empty());
    let bytes = [png(0), vec![0xfb; 4], vec![0xff; 6]].concat();
    let bytes = &bytes[..bytes.len() - usize::from(bytes.len().is_multiple_of(3))];
    let plain = base64(bytes);
    let wrapped: String =
        plain.as_bytes().chunks(20).map(|line| format!("{}\r\n", line.escape_ascii())).collect();
    let url_safe = plain.replace('+', "-").replace('/', "_").replace('=', "");
    for spelling in [wrapped, url_safe, format!("data:image/gif;base64,{plain}")] {
        assert_ne!(spelling, plain);
        let receipt =
            fixture.agent.ok("arc_artifact", with(put_arguments(b""), "data_base64", spelling)).await;
        assert_eq!(receipt.data["sha256"], sha256(bytes));
    }
}

#[tokio::test]
async fn a_wrong_argument_is_named() {
    let fixture = Fixture::new(Folder::empty());
    let good = || put_arguments(&png(0));
    let mut messages = Vec::new();
    for arguments in [
        json!({"action": "put", "alt": "Nothing"}),
        with(good(), "alt", ()),
        with(good(), "alt", " "),
        with(good(), "alt", "é".repeat(201)),
        with(good(), "description", "é".repeat(2001)),
        with(good(), "request_id", "r".repeat(257)),
        with(good(), "data_base64", ""),
        with(good(), "data_base64", "shot.png"),
        json!({"action": "get"}),
        json!({"action": "list", "cursor": "nonsense"}),
        json!({"action": "remove", "artifact_id": "a1"}),
    ] {
        let refusal = fixture.agent.refused("arc_artifact", arguments).await;
        assert_eq!(refusal.code(), Code::InvalidArgument);
        messages.push(refusal.message().to_owned());
    }
    insta::assert_snapshot!(messages.join("\n"), @r#"
    `data_base64` is required
    `alt` is required
    `alt` is empty
    `alt` must have 1 to 200 characters, not 201
    `description` must have 0 to 2000 characters, not 2001
    `request_id` must have 1 to 256 characters, not 257
    `data_base64` is empty
    `data_base64` is not base64, or is cut short
    `artifact_id` is required
    `cursor` did not come from this call
    `action` cannot be "remove"
    "#);
    let stray = fixture.agent.ok("arc_artifact", with(good(), "artifact_id", "a1")).await;
    assert!(stray.text.ends_with("[put does not use `artifact_id`]"));
    let longest = with(with(good(), "alt", "𠮷".repeat(200)), "description", "𠮷".repeat(2000));
    let id = fixture.agent.ok("arc_artifact", longest).await.data["artifact_id"].clone();
    fixture.agent.ok("arc_artifact", json!({"action": "get", "artifact_id": id, "cursor": ""})).await;
}

#[tokio::test]
async fn replies_read_well() {
    let Fixture { agent, host: _host, .. } = &Fixture::new(Folder::empty());
    let none = agent.call(ListArtifacts::new()).await.unwrap().text;
    let request =
        PutArtifact::new(png_of_size(0, 12_345), "Two\nlines").description("All blue.").request_id("r");
    let saved = agent.call(request.clone()).await.unwrap();
    let again = agent.call(request).await.unwrap().text;
    let got = agent.call(GetArtifact::new(&saved.artifact_id)).await.unwrap().text;
    let listed = agent.call(ListArtifacts::new()).await.unwrap().text;
    let all = [&none, &saved.text, again.lines().next().unwrap(), &got, &listed].join("\n--\n");
    let all = (all.replace(saved.path.to_str().unwrap(), "PATH").replace(&saved.sha256, "HASH"))
        .replace(&saved.artifact_id, "ID")
        .replace(&saved.message_id, "MESSAGE")
        .replace(&saved.created_at[..16], "MINUTE");
    insta::assert_snapshot!(all, @r#"
    [this room has no artifacts]
    --
    Saved artifact ID "Two\nlines" (png 24x16, 12 kB)
    file PATH
    sha256 HASH
    message MESSAGE
    --
    Already saved as artifact ID "Two\nlines" (png 24x16, 12 kB)
    --
    ID "Two\nlines" (png 24x16, 12 kB) by tester at MINUTEZ
    file PATH
    sha256 HASH
    message MESSAGE
    All blue.
    --
    ID "Two\nlines" (png 24x16, 12 kB) by tester at MINUTEZ
    [1 artifact]
    "#);
}

#[tokio::test]
async fn a_long_list_comes_in_full_pages_that_new_artifacts_do_not_shift() {
    let Fixture { agent, host: _host, .. } = &Fixture::new(Folder::empty());
    let mut ids = Vec::new();
    for _ in 0..450 {
        ids.insert(0, put(agent, png(0)).await.artifact_id);
    }
    let first = agent.call(ListArtifacts::new()).await.unwrap();
    assert!((4500..=6000).contains(&tokens(&first.text)));
    put(agent, png(0)).await;
    let rest = agent
        .every("arc_artifact", "artifacts", json!({"action": "list", "cursor": first.next_cursor}))
        .await;
    let rest = rest.iter().map(|receipt| receipt["artifact_id"].as_str().unwrap());
    assert_eq!(first.artifacts.iter().map(|r| r.artifact_id.as_str()).chain(rest).collect::<Vec<_>>(), ids);
}

#[test]
fn the_two_tools_keep_to_their_share_of_the_tool_list() {
    let tools = Fixture::new(Folder::empty()).agent.tools();
    let ours = tools.iter().filter(|tool| ["arc_artifact", "arc_ui_command"].contains(&tool.name.as_str()));
    let cost = |tool: &arc_core::tools::ToolInfo| {
        tokens(
            &json!({"name": tool.name, "description": tool.description, "input_schema": tool.input_schema})
                .to_string(),
        )
    };
    let costs: Vec<_> = ours.map(cost).collect();
    assert!(costs.len() == 2 && costs.iter().sum::<usize>() <= 380, "{costs:?}");
}
