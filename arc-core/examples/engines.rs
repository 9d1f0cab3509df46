//! All the engines with no host: finds a passage, says who wrote it, and shows its folder in a sealed browser.
//!
//! `cargo run --example engines -- REPOSITORY QUERY PORT PICTURE`

use arc_core::browser::{Area, Browser};
use arc_core::history::Repository;
use arc_core::preview::{Command, Supervisor};
use arc_core::seal::Seal;
use arc_core::search::Index;
use arc_core::workspace::Workspace;
use arc_core::{FullAccess, Scope};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [folder, query, port, picture] = &arguments[..] else {
        return Err("usage: engines REPOSITORY QUERY PORT PICTURE".into());
    };
    let scope = Scope::new(folder)?;

    let index = Index::build(&Workspace::open(scope.clone())?)?;
    let hit = index.search(query).next().ok_or("nothing matches")?;
    println!("{}:{} {}", hit.path, hit.lines.start(), hit.headings.join(" > "));

    let repository = Repository::open(scope.clone())?;
    for part in repository.blame(repository.resolve("HEAD")?, &hit.path, hit.lines.clone())? {
        println!(
            "{:?} by {}",
            part.lines,
            part.commit.as_ref().map_or("nobody yet", |commit| &commit.author)
        );
    }

    let (permit, seal) = (FullAccess::grant(), Seal::builder(scope).share_toolchains().build()?);
    let command = Command::new("python3")
        .args(["-m", "http.server", port, "--bind", "127.0.0.1"])
        .current_dir(seal.folder())
        .port(port.parse()?);
    let server = Supervisor::new(&permit).seal(&seal).start(command).await?;

    // The server lists folders, so each name in the path is a link.
    let mut page = Browser::builder().seal(&seal).launch(&permit).await?.open(server.url()).await?;
    for folder in hit.path.split_inclusive('/').filter(|name| name.ends_with('/')) {
        page.click(format!("link {folder:?}")).await?;
    }
    println!("{}", page.tree().await?.nodes().first().ok_or("the page is empty")?);
    std::fs::write(picture, page.screenshot(Area::Viewport).await?.png)?;

    page.close().await;
    server.stop().await?;
    Ok(())
}
