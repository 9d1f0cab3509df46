//! Documents and history. Each call must see the write or the commit that came just before it.

use std::sync::atomic::Ordering;

use arc_core::Result;
use serde_json::json;

use crate::soak::agent::Agent;

pub(super) async fn documents(agent: &Agent) -> Result<()> {
    let (path, word) = (format!("{}.md", agent.name), &agent.word);
    agent.site.folder.write(&path, format!("# {word}\n\nIt says {word} now.\n"));
    assert_eq!(agent.call("search_documents", json!({ "query": word })).await?["hits"][0]["path"], path);
    assert_eq!(agent.call("search_text", json!({ "text": word })).await?["total"], 2);
    let pattern = json!({"text": format!(r"^it \w+ {word}"), "regex": true, "ignore_case": true});
    assert_eq!(agent.call("search_text", pattern).await?["matches"][0]["line"], 3);
    let listed = agent.call("list_files", json!({ "path": path })).await?;
    assert_eq!(listed["files"][0]["headings"][0]["text"], *word);
    let read = agent.call("read_file", json!({"path": path, "section": word})).await?;
    assert_eq!(read["lines"][0]["text"], format!("# {word}"));
    let quotes = json!({"quotes": [{"path": path, "line": 3, "text": format!("says {word}")}]});
    assert_eq!(agent.call("check_quotes", quotes).await?["results"][0]["status"], "exact");
    let diff = agent.call("git_diff", json!({ "path": path })).await?;
    assert!(diff["files"][0]["patch"].as_str().unwrap().contains(&format!("+It says {word} now.")), "{diff}");
    Ok(())
}

pub(super) async fn links(agent: &Agent) -> Result<()> {
    let (path, word) = (format!("{}-links.md", agent.name), &agent.word);
    let text = format!("---\nstatus: {word}\n---\n[[Plan#Launch]] #{word}\n\n[gone]({word}.md)\n");
    agent.site.folder.write(&path, text);
    for condition in [format!("status={word}"), format!("tags={word}")] {
        let listed = agent.call("list_files", json!({ "where": [condition] })).await?;
        assert_eq!((&listed["total"], &listed["files"][0]["path"]), (&json!(1), &json!(path)));
    }
    let links = async |direction: &str, path: &str| {
        agent.call("list_links", json!({"direction": direction, "path": path})).await
    };
    let (out, broken) = (links("out", &path).await?, links("broken", &path).await?);
    assert_eq!((&out["total"], &out["links"][0]["resolved"]), (&json!(2), &json!("plan.md")));
    assert_eq!((&broken["total"], &broken["links"][0]["target"]), (&json!(1), &json!(format!("{word}.md"))));
    let incoming = links("in", "plan.md").await?;
    assert!(incoming["links"].as_array().unwrap().contains(&out["links"][0]), "{incoming}");
    Ok(())
}

pub(super) async fn history(agent: &Agent) -> Result<()> {
    let landed = agent.site.entries.load(Ordering::SeqCst);
    let newest = agent.call("git_log", json!({"path": "log.md", "limit": 5})).await?["commits"][0].take();
    let (commit, entry) = (&newest["hash"], newest["subject"].as_str().unwrap());
    assert!(entry["entry ".len()..].parse::<u64>().unwrap() >= landed, "{entry} is older than {landed}");
    let shown = agent.call("show_commit", json!({"commit": commit, "path": "log.md"})).await?;
    assert!(shown["files"][0]["patch"].as_str().unwrap().contains(&format!("+{entry}")));
    let between = json!({"from": newest["parent"], "to": commit, "path": "log.md"});
    assert_eq!(agent.call("git_diff", between).await?["files"][0]["patch"], shown["files"][0]["patch"]);
    let then = agent.call("file_at_commit", json!({"commit": commit, "path": "log.md"})).await?;
    assert_eq!(then["lines"][0]["text"], entry);
    let found = agent.call("search_history", json!({ "text": entry })).await?;
    assert!(found["commits"].as_array().unwrap().iter().any(|found| found["hash"] == *commit));
    let blame = agent.call("git_blame", json!({"path": "plan.md", "start_line": 5, "end_line": 5})).await?;
    assert_eq!(blame["ranges"][0]["commit"]["subject"], "Move the launch", "{blame}");
    Ok(())
}
