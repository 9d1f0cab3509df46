//! Files as people save them.

use arc_tests::Calls;
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::fixture;

const CLEAN: &str = "---\ntitle: Menu\n---\n# Café\n\nIt’s on 3 March.\n\nPrices\n------\n\nLow.\n";

async fn answers(bytes: &[u8]) -> Vec<Value> {
    let fx = fixture(&[]);
    fx.folder.write("menu.md", bytes);
    vec![
        fx.agent.ok("list_files", json!({})).await.data["files"][0]["headings"].take(),
        fx.agent.ok("list_files", json!({})).await.data["files"][0]["words"].take(),
        fx.agent.ok("read_file", json!({"path": "menu.md"})).await.data["lines"].take(),
        fx.agent.ok("search_documents", json!({"query": "cafe prices"})).await.data,
        fx.agent.ok("search_text", json!({"text": "It’s"})).await.data,
    ]
}

fn windows_1252() -> Vec<u8> {
    CLEAN.chars().map(|c| if c == '’' { 0x92 } else { c as u8 }).collect()
}

#[tokio::test]
async fn every_way_to_save_a_file_answers_alike() {
    let (expected, marked) =
        (answers(CLEAN.as_bytes()).await, format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")));
    assert_eq!(
        expected[0],
        json!([{"level": 1, "text": "Café", "line": 4}, {"level": 2, "text": "Prices", "line": 8}])
    );
    for bytes in [
        marked.clone().into_bytes(),
        CLEAN.replace('\n', "\r").into_bytes(),
        CLEAN.trim_end().into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        CLEAN.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows_1252(),
    ] {
        assert_eq!(answers(&bytes).await, expected, "{}", bytes.escape_ascii());
    }
}

#[tokio::test]
async fn a_guessed_encoding_is_noted() {
    let fx = fixture(&[]);
    fx.folder.write("menu.md", windows_1252());
    assert_snapshot!(fx.agent.ok("read_file", json!({"path": "menu.md", "start_line": 4, "end_line": 4})).await.text, @r"
    menu.md (not UTF-8; read as Windows-1252)
    4: # Café
    [lines 4-4 of 11]
    ");
    assert!(fx.agent.ok("list_files", json!({})).await.data["files"][0]["note"].is_string());
}

#[tokio::test]
async fn a_name_is_found_in_any_plain_spelling() {
    let (nfd, nfc) = ("Re\u{301}sume\u{301}s/Zoe\u{308}.MD", "Résumés/Zoë.MD");
    let fx = fixture(&[(nfd, "quokka"), (r"back\slash.md", "wombat")]);
    for path in [nfd, nfc, r".\Résumés\Zoë.MD", fx.folder.join(nfc).to_str().unwrap()] {
        assert_eq!(fx.agent.ok("read_file", json!({"path": path})).await.data["path"], nfd);
        assert_eq!(fx.agent.ok("list_files", json!({"path": path})).await.data["total"], 1);
    }
    assert_eq!(
        fx.agent.ok("search_documents", json!({"query": "zoë", "path": "Résumés"})).await.data["hits"][0]["path"],
        nfd
    );
    fx.agent.ok("read_file", json!({"path": r"back\slash.md"})).await;
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn what_is_not_text_is_skipped_and_fails_nothing_else() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    use arc_core::Code;
    use arc_tests::{Fixture, Folder};

    use crate::holders;

    let folder = Folder::with(&[("good.md", "quokka"), ("folder.md/inner.md", "")]);
    folder.write("binary.md", b"quokka\0\x01\x02\0\0\0");
    std::fs::File::create(folder.join("huge.md")).unwrap().set_len((32 << 20) + 1).unwrap();
    std::fs::write(folder.join(OsStr::from_bytes(b"caf\xe9.md")), "quokka").unwrap();
    rustix::fs::mkfifoat(rustix::fs::CWD, folder.join("x.md"), 0o600.into()).unwrap();
    rustix::fs::mkfifoat(rustix::fs::CWD, folder.join(".gitignore"), 0o600.into()).unwrap();
    let fx = Fixture::new(folder);
    assert_snapshot!(fx.agent.ok("list_files", json!({})).await.text, @r"
    binary.md skipped: binary, not text
    caf�.md skipped: its name is not UTF-8, or its path is too long
    huge.md skipped: too large: over 32 MiB
    folder.md/inner.md (0 words)
    good.md (1 word)
    [2 documents]
    ");
    assert_eq!(holders(&fx.agent, "quokka").await, ["good.md"]);
    for (path, code) in [
        ("binary.md", Code::Unreadable),
        ("huge.md", Code::TooLarge),
        ("x.md", Code::OutOfScope),
        ("folder.md", Code::OutOfScope),
    ] {
        assert_eq!(fx.agent.refused("read_file", json!({"path": path})).await.code(), code);
    }
    fx.folder.write("binary.md", "quokka");
    assert_eq!(holders(&fx.agent, "quokka").await, ["binary.md", "good.md"]);
}
