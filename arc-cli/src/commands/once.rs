//! Requests that have one answer, and the choice of where they run.

use std::path::Path;

use arc_core::{Code, Envelope, Error, Host, Result};

use crate::args::Then;
use crate::daemon::{Ask, Client, Update};
use crate::home::Home;
use crate::output::Output;
use crate::request::{Request, RoomName, reads_folder};

pub async fn call(home: &Home, mut request: Request, then: Then, output: &Output) -> Result<()> {
    if then == Then::FollowCursor && output.is_json() {
        return Err(Error::new(
            Code::InvalidArgument,
            "--all cannot be used with --json, which prints one envelope",
        )
        .with_hint("pass data.next_cursor to --cursor for each further page"));
    }
    let mut host = None;
    loop {
        let envelope = send_with(&mut host, home, request.clone(), output).await?;
        match (&then, &mut request, envelope.data()) {
            (Then::FollowCursor, Request::Call { arguments, .. }, data)
                if data["next_cursor"].is_string() =>
            {
                arguments["cursor"] = data["next_cursor"].clone();
                output.page(&envelope)?;
                continue;
            }
            (Then::SaveImage(to), _, receipt) if envelope.is_ok() => {
                copy(receipt["path"].as_str().unwrap_or_default(), to)?
            }
            _ => {}
        }
        return output.reply(envelope);
    }
}

/// Not `fs::copy`, which would make the copy as private and read-only as the blob.
fn copy(blob: &str, to: &Path) -> Result<()> {
    std::fs::read(blob).and_then(|image| std::fs::write(to, image)).map_err(|error| {
        Error::new(Code::Storage, format!("cannot write {}: {error}", to.display()))
            .with_hint(format!("the image is kept at {blob}"))
    })
}

/// Asks the daemon if it runs. Otherwise answers in this process, unless that would lose something.
pub async fn send(home: &Home, request: Request, output: &Output) -> Result<Envelope> {
    send_with(&mut None, home, request, output).await
}

/// `kept` is the host that answered the page before, with what it has read.
async fn send_with(
    kept: &mut Option<Host>,
    home: &Home,
    request: Request,
    output: &Output,
) -> Result<Envelope> {
    let progress = output.progress();
    let answer = async {
        let client = match Client::connect(home).await? {
            Some(client) => client,
            None => match kept.take().map_or_else(|| passing_host(home, &request), |host| Ok(Some(host)))? {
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
fn passing_host(home: &Home, request: &Request) -> Result<Option<Host>> {
    let charged: Option<&RoomName> = match request {
        Request::Call { tool, room, caller, .. } if reads_folder(tool) => {
            Some(room).filter(|_| caller.budgeted)
        }
        Request::Call { .. } => return Ok(None),
        Request::Tools { .. } => None,
        Request::Operate { room, operation } => match operation["op"].as_str() {
            Some("context") => room.as_ref().filter(|_| operation["agent"].is_string()),
            // With no daemon there is no session, buffer or spent budget for these to act on.
            Some("room.list" | "room.new-turn" | "session.list" | "session.close" | "buffer.close") => None,
            _ => return Ok(None),
        },
    };
    let host = Host::builder().settings_from(home.path()).watch_folders(false).build()?;
    let has_budget = |room: &RoomName| room.open(&host).map(|room| room.settings().budget.is_some());
    Ok((!charged.map_or(Ok(false), has_budget)?).then_some(host))
}
