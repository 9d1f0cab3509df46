//! Pages are full, join up to the whole, and go on in another host.

use arc_core::tools::Reply;
use arc_core::{Code, Host};
use arc_tests::{Calls, Fixture, Folder, tokens};
use serde_json::{Value, json};

use crate::fixture;

/// The items under `key` of every page, each page but the last being full.
async fn items(fx: &Fixture, tool: &str, key: &str, arguments: Value) -> Vec<Value> {
    let pages: Vec<Reply<Value>> = fx.agent.pages(tool, arguments).await;
    assert!(pages.len() > 1);
    for page in &pages[..pages.len() - 1] {
        assert!(tokens(&page.text) >= 4500, "{tool} gave a page of {} tokens", tokens(&page.text));
    }
    pages.iter().flat_map(|page| page.data[key].as_array().unwrap().clone()).collect()
}

/// Joins the `text` of each item that `continues` to that of the next.
fn joined<'a>(items: impl IntoIterator<Item = &'a Value>) -> Vec<String> {
    let (mut whole, mut continues) = (Vec::<String>::new(), false);
    for item in items {
        if !std::mem::replace(&mut continues, item["continues"] == true) {
            whole.push(String::new());
        }
        whole.last_mut().unwrap().push_str(item["text"].as_str().unwrap());
    }
    whole
}

/// Text that takes about a token for every two bytes.
fn noise(random: &mut fastrand::Rng, length: usize) -> String {
    (0..length).map(|_| random.alphanumeric()).collect()
}

#[tokio::test]
async fn lines_join_up_however_long() {
    let mut random = fastrand::Rng::with_seed(1);
    let lines: Vec<_> =
        [10, 0, 30_000, 5000, 5000, 0, 7].iter().chain(&[40; 400]).map(|&n| noise(&mut random, n)).collect();
    let fx = fixture(&[("a.md", &lines.join("\n"))]);
    assert_eq!(joined(&items(&fx, "read_file", "lines", json!({"path": "a.md"})).await), lines);
}

#[tokio::test]
async fn headings_join_up_however_many_or_long() {
    let mut random = fastrand::Rng::with_seed(2);
    let (folder, mut expected) = (Folder::empty(), Vec::new());
    for (number, (count, length)) in
        [(3, 10), (1500, 12), (2, 20_000), (0, 0), (150, 40), (150, 40), (1, 5)].into_iter().enumerate()
    {
        let headings: Vec<_> = (0..count).map(|_| noise(&mut random, length)).collect();
        folder.write(
            &format!("{number}.md"),
            headings.iter().map(|text| format!("## {text}\n")).collect::<String>(),
        );
        expected.extend(headings);
    }
    (0..700).for_each(|number| folder.write(&format!("binary/{number}.md"), b"\0\0"));
    let fx = Fixture::new(folder);
    let files = items(&fx, "list_files", "files", json!({})).await;
    assert_eq!(joined(files.iter().flat_map(|file| file["headings"].as_array().unwrap())), expected);
    assert_eq!(files.iter().filter(|file| file["continues"] != true).count(), 7);
    assert_eq!(fx.agent.every("list_files", "skipped", json!({})).await.len(), 700);
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn very_long_paths_page_like_any_others() {
    let mut random = fastrand::Rng::with_seed(3);
    let deep: String = (0..15).map(|_| noise(&mut random, 240) + "\n/").collect();
    let paths: Vec<_> = (10..40).map(|number| format!("{deep}{number}.md")).collect();
    let fx = fixture(&paths.iter().map(|path| (path.as_str(), "# quokka\n")).collect::<Vec<_>>());
    for (tool, key, arguments) in
        [("list_files", "files", json!({})), ("search_text", "matches", json!({"text": "quokka"}))]
    {
        let items = items(&fx, tool, key, arguments).await;
        assert_eq!(items.iter().map(|item| item["path"].as_str().unwrap()).collect::<Vec<_>>(), paths);
    }
}

#[tokio::test]
async fn matches_join_up_with_long_lines_and_context() {
    let mut random = fastrand::Rng::with_seed(4);
    let (folder, mut expected) = (Folder::empty(), Vec::new());
    for path in ["a.md", "b.md", "c.md"] {
        let mut text = String::new();
        for line in 1..=150 {
            let length = if random.u8(..10) == 0 { random.usize(2000..6000) } else { 30 };
            let is_match = random.bool();
            text += &format!("{}{}\n", noise(&mut random, length), if is_match { " a needle" } else { "" });
            expected.extend(is_match.then(|| json!([path, line])));
        }
        folder.write(path, text);
    }
    let fx = Fixture::new(folder);
    for context in [0, 3, 100] {
        let matches =
            items(&fx, "search_text", "matches", json!({"text": "a needle", "context": context})).await;
        assert_eq!(
            matches.iter().map(|found| json!([found["path"], found["line"]])).collect::<Vec<_>>(),
            expected
        );
        assert!(matches.iter().all(|found| found["text"].as_str().unwrap().ends_with("a needle")));
    }
}

#[tokio::test]
async fn a_cursor_works_elsewhere_and_is_checked_again() {
    let text: String = (0..2000).map(|number| format!("# heading {number}\n")).collect();
    for (tool, mut arguments) in [
        ("read_file", json!({"path": "a.md"})),
        ("list_files", json!({})),
        ("search_text", json!({"text": "heading"})),
    ] {
        let fx = fixture(&[("a.md", &text), ("b.md", "# heading")]);
        arguments["cursor"] = fx.agent.ok(tool, arguments.clone()).await.data["next_cursor"].take();
        let host = Host::builder().build().unwrap();
        let room = host.room(fx.folder.path()).unwrap();
        assert_eq!(
            room.agent("b").ok(tool, arguments.clone()).await,
            fx.agent.ok(tool, arguments.clone()).await
        );

        let mut other = arguments.clone();
        other["path"] = json!("b.md");
        assert_eq!(fx.agent.refused(tool, other).await.code(), Code::InvalidArgument);

        room.update(|settings| settings.deny.push("a.md".into())).await.unwrap();
        let expected = if tool == "read_file" { Code::OutOfScope } else { Code::StaleCursor };
        assert_eq!(room.agent("b").refused(tool, arguments.clone()).await.code(), expected);

        fx.folder.write("a.md", text.replace("1999", "1990"));
        assert_eq!(fx.agent.refused(tool, arguments).await.code(), Code::StaleCursor);
    }
}

#[tokio::test]
async fn a_listing_goes_on_when_earlier_files_come_and_go() {
    let folder = Folder::empty();
    (1000..1800).for_each(|number| folder.write(&format!("{number}.md"), "# A title\n"));
    let fx = Fixture::new(folder);
    let first = fx.agent.ok("list_files", json!({})).await.data;
    std::fs::remove_file(fx.folder.join("1000.md")).unwrap();
    let second = fx.agent.ok("list_files", json!({"cursor": first["next_cursor"]})).await.data;
    assert_eq!(second["files"][0]["path"], format!("{}.md", 1000 + first["files"].as_array().unwrap().len()));
}
