//! The operations on what is in a room: agents, buffers, targets, sessions and evidence.

use serde_json::{Value, json};

use super::{Fields, Outcome};
use crate::blocking;
use crate::budget::{MAX_REPLY_TOKENS, Page};
use crate::error::Code;
#[cfg(feature = "store")]
use crate::error::Error;
use crate::event::CallRecord;
use crate::tools::{Context, Note, Reply};

fn done(text: String) -> Outcome {
    Ok(Reply::new(text, Value::Null))
}

pub(super) async fn end_agent(mut fields: Fields<'_>) -> Outcome {
    let agent: String = fields.required("agent")?;
    fields.room().await?.end_agent(&agent).await;
    done(format!("ended {agent}"))
}

pub(super) async fn open_buffer(mut fields: Fields<'_>) -> Outcome {
    let (path, text): (String, String) = (fields.required("path")?, fields.required("text")?);
    let (room, document) = (fields.room().await?, path.clone());
    blocking::run(move || room.open_buffer(&document, text)).await?;
    done(format!("{path} is now read from its buffer"))
}

pub(super) async fn close_buffer(mut fields: Fields<'_>) -> Outcome {
    let path: String = fields.required("path")?;
    fields.room().await?.close_buffer(&path)?;
    done(format!("{path} is now read from disk"))
}

/// `data` has them all, and the text as many of the latest as it can hold.
pub(super) async fn calls(fields: Fields<'_>) -> Outcome {
    let room = fields.room().await?;
    let calls = room.calls();
    let line = |call: &CallRecord| {
        let (time, ending) = (call.at.get(..19).unwrap_or_default(), call.code.map_or("ok", Code::as_str));
        format!(
            "{time}Z  {}  {}  {ending}  {} tokens  {} ms  {}",
            call.agent, call.tool, call.tokens, call.ms, call.summary
        )
    };
    let mut page = Page::new(room.state.services.counter.clone(), MAX_REPLY_TOKENS);
    let latest = calls.iter().rev().map(|call| line(call).trim_end().to_owned());
    let mut lines: Vec<_> = latest.take_while(|line| page.push(line)).collect();
    lines.reverse();
    let note = match calls.len() {
        0 => Some("no calls yet".to_owned()),
        all => (lines.len() < all)
            .then(|| format!("the latest {} of {all} calls; the JSON has them all", lines.len())),
    };
    Ok(Reply::new(lines.join("\n"), json!({ "calls": calls })).with_notes(note.map(Note::new)))
}

/// With an `agent`, the context is charged to that agent's budget.
pub(super) async fn context(mut fields: Fields<'_>) -> Outcome {
    let mut request = Context::new(fields.required::<String>("question")?);
    if let Some(path) = fields.optional::<String>("open_document")? {
        request = request.open_document(path);
    }
    let agent = fields.optional::<String>("agent")?;
    let room = fields.room().await?;
    let agent = agent.map_or_else(|| room.agent_without_budget("operator"), |name| room.agent(&name));
    agent.call(request).await?.into_json()
}

#[cfg(feature = "preview")]
pub(super) async fn stop_target(mut fields: Fields<'_>) -> Outcome {
    let name: String = fields.required("name")?;
    fields.room().await?.stop_target(&name).await?;
    done(format!("stopped {name}"))
}

#[cfg(feature = "browser")]
pub(super) async fn list_sessions(fields: Fields<'_>) -> Outcome {
    let sessions = fields.room().await?.sessions();
    let lines: Vec<_> =
        sessions.iter().map(|s| format!("{}  {}", s.agent, crate::text::inline(&s.url, 200))).collect();
    let text = if lines.is_empty() { "no browser sessions".into() } else { lines.join("\n") };
    Ok(Reply::new(text, json!({ "sessions": sessions })))
}

#[cfg(feature = "browser")]
pub(super) async fn close_session(mut fields: Fields<'_>) -> Outcome {
    let agent: String = fields.required("agent")?;
    fields.room().await?.close_session(&agent).await?;
    done(format!("closed the browser session of {agent}"))
}

#[cfg(feature = "store")]
pub(super) async fn remove_artifact(mut fields: Fields<'_>) -> Outcome {
    let id: String = fields.required("artifact_id")?;
    fields.room().await?.remove_artifact(&id).await?;
    done(format!("removed {id}"))
}

/// Damage is a failure, so that a script which checks only the status notices it.
#[cfg(feature = "store")]
pub(super) async fn verify_artifacts(fields: Fields<'_>) -> Outcome {
    let found = fields.room().await?.verify_artifacts().await?;
    let checked = crate::text::counted(found.checked, "artifact");
    if found.problems.is_empty() {
        return Ok(Reply::new(format!("{checked} checked, all intact"), json!(found)));
    }
    let lines: String =
        found.problems.iter().map(|p| format!("\n{}: {}", p.artifact_id, p.problem)).collect();
    Err(Error::new(Code::Storage, format!("{checked} checked, {} damaged{lines}", found.problems.len()))
        .with_hint("add the original image again to restore it, or remove the artifact"))
}
