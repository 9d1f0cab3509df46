//! Prints a local page's title and its controls, with no host.
//!
//! `cargo run --example browser -- http://localhost:5173`

use arc_core::FullAccess;
use arc_core::browser::Browser;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let url = std::env::args().nth(1).ok_or("usage: browser URL")?;
    let permit = FullAccess::grant();
    let mut page = Browser::launch(&permit).await?.open(url).await?;
    let tree = page.tree().await?;
    println!("{}", page.location().title);
    for node in tree.controls() {
        println!("{} {:?}", node.role, node.name);
    }
    page.close().await;
    Ok(())
}
