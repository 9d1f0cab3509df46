//! Requests that have one answer, and the choice of where they run.

use std::path::Path;
use std::sync::Arc;

use arc_core::tools::Receipt;
use arc_core::{Code, Envelope, Error, Host, Result};
use serde::Deserialize;
use serde_json::Value;

use super::pages;
use crate::args::Then;
use crate::daemon::{Ask, Client, Update};
use crate::home::Home;
use crate::output::Output;
use crate::request::{Request, RoomName, needs, reads_folder};

pub async fn call(home: &Home, mut request: Request, then: Then, output: &Output) -> Result<()> {
    let is_filter = matches!(&request, Request::Call { tool, .. } if reads_folder(tool));
    let output = &if is_filter { output.with_notes_apart() } else { *output };
    let (mut host, mut earlier) = (None, Vec::new());
    let fails_on_miss = matches!(then, Then::FailOnMiss { .. });
    let then = if then == (Then::FailOnMiss { all: true }) { Then::FollowCursor } else { then };
    loop {
        let envelope =
            send_with(&mut host, then == Then::FollowCursor, home, request.clone(), output).await?;
        match (&then, &mut request, envelope.data()) {
            (Then::FollowCursor, Request::Call { arguments, .. }, data)
                if data["next_cursor"].is_string() =>
            {
                arguments["cursor"] = data["next_cursor"].clone();
                let page = envelope.into_result()?;
                if output.is_json() {
                    earlier.push(page);
                } else {
                    output.page(&page);
                }
                continue;
            }
            (Then::FollowCursor, ..) if !earlier.is_empty() => {
                earlier.push(envelope.into_result()?);
                return output.reply(pages::join(earlier));
            }
            (.., data) if fails_on_miss && is_miss(data) => {
                output.reply(envelope)?;
                std::process::exit(1);
            }
            (Then::SaveImage(to), _, receipt) if envelope.is_ok() => copy(receipt, to)?,
            _ => {}
        }
        return output.reply(envelope);
    }
}

/// Whether the data is that of a search with no match, or of a missing quote.
fn is_miss(data: &Value) -> bool {
    data["total"] == 0
        || data["hits"].as_array().is_some_and(Vec::is_empty)
        || data["results"][0]["status"] == "missing"
}

/// Writes the image only if it still has its receipt's hash.
fn copy(receipt: &Value, to: &Path) -> Result<()> {
    let receipt =
        Receipt::deserialize(receipt).map_err(|error| Error::new(Code::Internal, error.to_string()))?;
    std::fs::write(to, receipt.read()?).map_err(|error| {
        Error::new(Code::Storage, format!("cannot write {}: {error}", to.display()))
            .with_hint(format!("the image is kept at {}", receipt.path.display()))
    })
}

/// Asks the daemon if it runs. Otherwise answers in this process, unless that would lose something.
pub async fn send(home: &Home, request: Request, output: &Output) -> Result<Envelope> {
    send_with(&mut None, false, home, request, output).await
}

/// `kept` is the host that answered the page before, with what it has read. With `all_pages` it watches the folder,
/// so that it need not walk that again for each page.
async fn send_with(
    kept: &mut Option<Arc<Host>>,
    all_pages: bool,
    home: &Home,
    request: Request,
    output: &Output,
) -> Result<Envelope> {
    let progress = output.progress();
    let answer = async {
        let client = match Client::connect(home).await? {
            Some(client) => client,
            None => match kept
                .take()
                .map_or_else(|| passing_host(home, &request, all_pages), |host| Ok(Some(host)))?
            {
                Some(host) => {
                    let progress = progress.clone();
                    let envelope = request.answer(&host, move |doing| progress.set(doing)).await;
                    // The process is about to end, which frees an index sooner than dropping it does.
                    if envelope.data()["next_cursor"].is_null() {
                        std::mem::forget(host);
                    } else {
                        *kept = Some(host);
                    }
                    return Ok(envelope);
                }
                None => Client::start(home).await?,
            },
        };
        if client.is_outdated() {
            output.note(
                "arc has changed since its daemon started; `arc daemon stop` lets the new one take over",
            );
        }
        let report = |update| {
            if let Update::Progress(doing) = update {
                progress.set(&doing);
            }
        };
        client.ask(&Ask::Once(request), report).await
    };
    progress.during(answer).await
}

/// A host that obeys the saved settings and writes nothing, if the request needs no lasting state.
fn passing_host(home: &Home, request: &Request, watches: bool) -> Result<Option<Arc<Host>>> {
    let charged: Option<&RoomName> = match request {
        Request::Call { tool, room, caller, .. } if reads_folder(tool) || needs(tool).is_none() => {
            Some(room).filter(|_| caller.budgeted)
        }
        Request::Call { .. } => return Ok(None),
        Request::Tools { .. } => None,
        Request::Operate { room, operation } => match operation["op"].as_str() {
            Some("context") => room.as_ref().filter(|_| operation["agent"].is_string()),
            // With no daemon there is no call, session, buffer or spent budget for these to act on.
            Some(
                "calls" | "room.list" | "room.new-turn" | "session.list" | "session.close" | "buffer.close",
            ) => None,
            _ => return Ok(None),
        },
    };
    let host = Host::builder().settings_from(home.path()).watch_folders(watches).calls_kept(0).build()?;
    let has_budget = |room: &RoomName| room.open_blocking(&host).map(|room| room.settings().budget.is_some());
    Ok((!charged.map_or(Ok(false), has_budget)?).then(|| Arc::new(host)))
}
