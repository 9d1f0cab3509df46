//! Arc's main job: look something up, then operate a page and show what it showed.
//!
//! `cargo run --example main_job -- [REPOSITORY [QUERY [PORT]]]`

use std::error::Error;

use arc_core::tools::{
    Click, GitLog, OpenPage, ReadFile, RegisterTarget, Screenshot, SearchDocuments, TypeText, UiCommand,
};
use arc_core::{Access, Host};

const PAGE: &str = r#"<title>Notes</title><label>Note <input id="note"></label>
<button onclick="saved.append('Saved: ' + note.value)">Add</button><p id="saved"></p>"#;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let argument = |index, default: &str| std::env::args().nth(index).unwrap_or_else(|| default.into());
    let host = Host::builder().build()?;
    let room = host.room(argument(1, "."))?;
    let agent = room.agent("reviewer");

    // Search, read the best hit, and find who changed its file.
    let found = agent.call(SearchDocuments::new(argument(2, "token budget")).limit(1)).await?;
    let hit = found.hits.first().ok_or(&*found.text)?;
    let lines =
        agent.call(ReadFile::new(&hit.path).start_line(hit.start_line).end_line(hit.end_line)).await?;
    let log = agent.call(GitLog::new().path(&hit.path).limit(3)).await?;
    println!("{}\n\n{}\n", lines.text, log.text);

    // Only the operator can allow processes.
    room.set_access(Access::Full).await?;
    let (site, port) = (tempfile::tempdir()?, argument(3, "8765"));
    std::fs::write(site.path().join("index.html"), PAGE)?;
    let argv = ["python3", "-m", "http.server", &port, "--bind", "127.0.0.1"];
    let target = agent.call(RegisterTarget::new("notes", site.path(), argv, port.parse()?)).await?;

    // Each action ends the refs before it, so each step uses the page that the last one returned.
    let page = agent.call(OpenPage::new(&target.url)).await?;
    let field = page.find_ref("textbox").ok_or("no field")?;
    let page =
        agent.call(TypeText::new(field, format!("{}:{}", hit.path, hit.start_line)).snapshot(true)).await?;
    let page = agent.call(Click::new(page.find_ref("button").ok_or("no button")?)).await?;
    println!("{}\n", page.text);

    let receipt = agent.call(Screenshot::new("The page with one note saved")).await?;
    let operator = room.events();
    agent.call(UiCommand::preview_artifact(&receipt.artifact_id).label("What I saw")).await?;
    println!("{}\nThe operator got: {}", receipt.text, serde_json::to_string(&operator.next().await)?);

    // Stops the server and the browser. With no state directory, the screenshot goes too.
    host.shutdown().await;
    Ok(())
}
