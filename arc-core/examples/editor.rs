//! An editor's side of Arc: unsaved text, a starting context, and a budget for each turn.
//!
//! `cargo run --example editor`

use std::error::Error;

use arc_core::tools::{Context, ReadFile};
use arc_core::{Code, Host};

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("plan.md"), "# Plan\n\nThe launch is on 3 March.\n")?;
    std::fs::write(folder.path().join("minutes.md"), "We talked, and agreed to talk again.\n".repeat(2000))?;

    let host = Host::builder().build()?;
    let room = host.room(folder.path())?;
    room.update(|settings| settings.budget = Some(8000)).await?;
    let assistant = room.agent("assistant");

    // The user has typed, and has not saved. Every tool now sees this text.
    room.open_buffer("plan.md", "# Plan\n\nThe launch is on 9 March.\n")?;

    // A turn starts with what the user has open, and with what matches the question.
    room.new_turn();
    let context = assistant.call(Context::new("When is the launch?").open_document("plan.md")).await?;
    println!("{}\n", context.text);

    // However much the assistant asks for, it gets no more than the budget.
    loop {
        match assistant.call(ReadFile::new("minutes.md")).await {
            Ok(page) => {
                println!("read {} lines in {} tokens", page.lines.len(), host.count_tokens(&page.text))
            }
            Err(refusal) if refusal.code() == Code::BudgetExhausted => {
                break println!("{}", refusal.message());
            }
            Err(error) => return Err(error.into()),
        }
    }

    room.close_buffer("plan.md")?;
    Ok(())
}
