//! Search alone, which needs none of the Cargo features: no Git, browser, SQLite or token table.
//!
//! `cargo run --package arc-core --no-default-features --example reader -- docs "token budget"`

use arc_core::Host;
use arc_core::tools::SearchDocuments;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, folder, query] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: reader FOLDER QUERY".into());
    };
    let host = Host::builder().build()?;
    let found = host.room(folder)?.agent("reader").call(SearchDocuments::new(query)).await?;
    for hit in &found.hits {
        println!("{}:{} {}", hit.path, hit.start_line, hit.headings.join(" > "));
    }
    Ok(())
}
