use std::ffi::c_char;
use std::path::PathBuf;
use std::sync::Arc;

use arc_core::{Agent, Code, Error};
use parking_lot::Mutex;
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use crate::boundary::{self, Failure, Out};
use crate::engine::Engine;
use crate::{ArcHost, ArcStatus};

/// A name in a room, which can call tools and do nothing else.
#[derive(Debug)]
pub struct ArcAgent {
    agent: Agent,
    /// Shared by the calls in flight. Cancelling replaces it, so later calls are not affected.
    in_flight: Mutex<CancellationToken>,
    engine: Arc<Engine>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"an object such as {"workspace": "…", "name": "…"}"#)]
struct Identity {
    workspace: Option<PathBuf>,
    room_id: Option<String>,
    name: String,
}

/// Opens the agent `{"workspace": DIR, "name": NAME}`, or with `"room_id"` in place of `"workspace"`.
/// `error_json` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arc_agent_open(
    host: *mut ArcHost,
    agent_json: *const c_char,
    agent: *mut *mut ArcAgent,
    error_json: *mut *mut c_char,
) -> ArcStatus {
    // SAFETY: the caller's promise about pointers.
    let (agent, error) = unsafe { (Out::new(agent, "agent"), Out::new(error_json, "error_json")) };
    error.open(agent, || {
        // SAFETY: likewise.
        let (ArcHost { engine }, Identity { workspace, room_id, name }) =
            unsafe { (boundary::handle(host, "host")?, boundary::json(agent_json, "agent_json")?) };
        engine.ensure_running()?;
        let room = match (workspace, room_id) {
            (Some(workspace), None) => engine.host.room(workspace)?,
            (None, Some(id)) => engine.host.room_by_id(&id)?,
            _ => {
                return Err(Failure::bad_call(
                    "`agent_json` needs exactly one of `workspace` and `room_id`".into(),
                ));
            }
        };
        Ok(ArcAgent { agent: room.agent(&name), in_flight: Mutex::default(), engine: Arc::clone(engine) })
    })
}

/// Lists the agent's tools as `data.tools`, with `data.instructions` for the model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arc_tools(agent: *mut ArcAgent, reply_json: *mut *mut c_char) -> ArcStatus {
    // SAFETY: the caller's promise about pointers.
    unsafe { Out::new(reply_json, "reply_json") }.reply(|| {
        // SAFETY: likewise.
        let agent = unsafe { boundary::handle(agent, "agent") }?;
        agent.engine.ensure_running().map(|()| agent.agent.tools_json())
    })
}

/// Calls a tool, and blocks until it answers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arc_call(
    agent: *mut ArcAgent,
    tool: *const c_char,
    arguments_json: *const c_char,
    reply_json: *mut *mut c_char,
) -> ArcStatus {
    // SAFETY: the caller's promise about pointers.
    unsafe { Out::new(reply_json, "reply_json") }.reply(|| {
        // SAFETY: likewise.
        let (handle, tool) =
            unsafe { (boundary::handle(agent, "agent")?, boundary::text(tool, "tool")?.to_owned()) };
        let (agent, cancelled) = (handle.agent.clone(), handle.in_flight.lock().clone());
        // SAFETY: likewise.
        let arguments = unsafe { boundary::json(arguments_json, "arguments_json") }?;
        handle.engine.answer(async move {
            let envelope = cancelled.run_until_cancelled(agent.call_json(&tool, arguments)).await;
            envelope.unwrap_or_else(|| Error::new(Code::Cancelled, "the call was cancelled").into())
        })
    })
}

/// Ends this handle's calls in flight with `cancelled`. Later calls work.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arc_cancel(agent: *mut ArcAgent) {
    // SAFETY: the caller's promise about pointers.
    if let Ok(agent) = unsafe { boundary::handle(agent, "agent") } {
        std::mem::take(&mut *agent.in_flight.lock()).cancel();
    }
}

/// Frees the handle. The agent's browser session stays open. Accepts NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arc_agent_free(agent: *mut ArcAgent) {
    // SAFETY: the caller's promise that this is the handle's last use.
    unsafe { boundary::free(agent) }
}
