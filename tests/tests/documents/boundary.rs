use std::os::unix::fs::symlink;

use arc_core::tools::Context;
use arc_core::{Agent, Code};
use arc_tests::Calls;
use serde_json::{Value, json};

use crate::{fixture, listed};

const SECRET: &str = "# Salary\n\nThe launch pays quokkas.\n";

fn calls(path: &str) -> [(&'static str, Value); 5] {
    [
        ("read_file", json!({"path": path})),
        ("list_files", json!({"path": path})),
        ("search_text", json!({"text": "quokkas", "path": path})),
        ("search_documents", json!({"query": "quokkas", "path": path})),
        ("check_quotes", json!({"quotes": [{"path": path, "line": 1, "text": "Salary"}]})),
    ]
}

#[tokio::test]
async fn every_tool_refuses_what_is_out_of_scope_whether_or_not_it_exists() {
    let fx = fixture(&[
        ("work/real/a.md", "open"),
        ("work/.hidden/a.md", SECRET),
        ("work/hr/a.md", SECRET),
        ("work/a.txt", SECRET),
        ("work2/a.md", SECRET),
    ]);
    for (target, link) in [
        ("real/a.md", "alias.md"),
        ("../work2/a.md", "out.md"),
        ("nowhere", "dead.md"),
        ("real", "in"),
        ("../work2", "away"),
    ] {
        symlink(target, fx.folder.join("work").join(link)).unwrap();
    }
    let room = fx.host.room(fx.folder.join("work")).unwrap();
    room.update(|settings| settings.deny.push("HR/".into())).await.unwrap();
    let (agent, sibling) = (room.agent("a"), fx.folder.join("work2/a.md").to_str().unwrap().to_owned());
    assert_eq!(listed(&agent).await, ["real/a.md"]);
    for path in [
        "../work2/a.md",
        &sibling,
        ".hidden/a.md",
        "hr/a.md",
        "a.txt",
        "in/a.md",
        "away/a.md",
        "alias.md",
        "out.md",
        "dead.md",
    ] {
        let absent = path.replace("/a.", "/b.").replace("a.txt", "b.txt");
        for ((tool, there), (_, not_there)) in calls(path).into_iter().zip(calls(&absent)) {
            let (there, not_there) = (agent.refused(tool, there).await, agent.refused(tool, not_there).await);
            assert_eq!(there.code(), Code::OutOfScope, "{tool} {path}");
            assert_eq!(there.to_string().replace(path, &absent), not_there.to_string());
        }
        assert_eq!(room.open_buffer(path, "").unwrap_err().code(), Code::OutOfScope, "{path}");
        let context = room.context("a", Context::new(format!("@{path}")).open_document(path)).await.unwrap();
        assert!(context.parts.is_empty() && context.omitted[0].reason == "out of scope", "{}", context.text);
    }
}

#[tokio::test]
async fn denied_and_hidden_files_change_no_reply() {
    async fn replies(agent: &Agent) -> Vec<arc_core::Envelope> {
        let mut replies = Vec::new();
        for (tool, arguments) in [
            ("list_files", json!({})),
            ("list_files", json!({"path": "privat"})),
            ("search_documents", json!({"query": "launch salary"})),
            ("search_documents", json!({"query": "quokas"})),
            ("search_text", json!({"text": "QUOKKAS"})),
            ("read_file", json!({"path": "salary.md"})),
        ] {
            replies.push(agent.envelope(tool, arguments).await);
        }
        replies
    }
    let open = [("a.md", "The launch is near."), ("b.md", "Other words, and a launch.")];
    let fx = fixture(&[
        open[0],
        open[1],
        ("private/salary.md", SECRET),
        ("private/bin.md", "\0\0\0"),
        (".salary.md", SECRET),
    ]);
    fx.room.open_buffer("private/draft.md", SECRET).unwrap();
    let (before, without) = (replies(&fx.agent).await, replies(&fixture(&open).agent).await);
    assert_ne!(before, without);
    fx.room.update(|settings| settings.deny.push("private".into())).await.unwrap();
    assert_eq!(replies(&fx.agent).await, without);
    fx.room.update(|settings| settings.deny.clear()).await.unwrap();
    assert_eq!(replies(&fx.agent).await, before);
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn a_link_swapped_in_during_a_call_is_never_followed() {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering};

    use rustix::fs::{CWD, RenameFlags, renameat_with};
    let fx = fixture(&[("work/sub/a.md", "open"), ("work/b.md", "open"), ("outside/a.md", SECRET)]);
    let (work, stop) = (fx.folder.join("work"), Arc::new(AtomicBool::new(false)));
    symlink("../outside", work.join(".sub")).unwrap();
    symlink("../outside/a.md", work.join(".b.md")).unwrap();
    let (agent, stopped) = (fx.host.room(&work).unwrap().agent("a"), Arc::clone(&stop));
    let swapper = std::thread::spawn(move || {
        while !stopped.load(Ordering::Relaxed) {
            for name in ["sub", "b.md"] {
                renameat_with(
                    CWD,
                    work.join(name),
                    CWD,
                    work.join(format!(".{name}")),
                    RenameFlags::EXCHANGE,
                )
                .unwrap();
            }
        }
    });
    for _ in 0..60 {
        for (tool, arguments) in calls("sub/a.md").into_iter().chain(calls("b.md")).chain(calls(".")) {
            let reply = agent.envelope(tool, arguments).await;
            assert!(
                !["Salary", "pays", "exact"].iter().any(|sign| reply.text().contains(sign)),
                "{}",
                reply.text()
            );
            assert_ne!(reply.error().map(|error| error.code()), Some(Code::Internal));
        }
    }
    stop.store(true, Ordering::Relaxed);
    swapper.join().unwrap();
}
