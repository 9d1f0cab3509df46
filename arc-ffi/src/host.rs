use std::ffi::c_char;
use std::path::PathBuf;
use std::sync::Arc;

use arc_core::Host;
use serde::Deserialize;

use crate::ArcStatus;
use crate::boundary::{self, Out, guarded};
use crate::engine::Engine;

/// Owns rooms, their processes and a state directory. The operator's handle.
#[derive(Debug)]
pub struct ArcHost {
    pub(crate) engine: Arc<Engine>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"an object such as {"state_dir": "…"}"#)]
struct Config {
    state_dir: Option<PathBuf>,
    max_sessions: Option<usize>,
    room_quota: Option<u64>,
}

impl Config {
    fn build(self) -> arc_core::Result<Host> {
        let builder = self.state_dir.into_iter().fold(Host::builder(), |builder, dir| builder.state_dir(dir));
        let builder = self.max_sessions.into_iter().fold(builder, |builder, max| builder.max_sessions(max));
        self.room_quota.into_iter().fold(builder, |builder, bytes| builder.room_quota(bytes)).build()
    }
}

impl Drop for ArcHost {
    fn drop(&mut self) {
        let _ = self.engine.shutdown();
    }
}

/// Opens a host from `{"state_dir"?: DIR, "max_sessions"?: N, "room_quota"?: BYTES}`.
/// Without a state directory nothing outlasts it. `error_json` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arc_host_open(
    config_json: *const c_char,
    host: *mut *mut ArcHost,
    error_json: *mut *mut c_char,
) -> ArcStatus {
    // SAFETY: the caller's promise about pointers.
    let (host, error) = unsafe { (Out::new(host, "host"), Out::new(error_json, "error_json")) };
    error.open(host, || {
        // SAFETY: likewise.
        let config: Config = unsafe { boundary::json(config_json, "config_json") }?;
        Ok(ArcHost { engine: Arc::new(Engine::new(config.build()?)?) })
    })
}

/// Runs one of the operator's commands, such as `{"op": "room.set", "workspace": DIR, "access": "full"}`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arc_operate(
    host: *mut ArcHost,
    operation_json: *const c_char,
    reply_json: *mut *mut c_char,
) -> ArcStatus {
    // SAFETY: the caller's promise about pointers.
    unsafe { Out::new(reply_json, "reply_json") }.reply(|| {
        // SAFETY: likewise.
        let (host, operation) =
            unsafe { (boundary::handle(host, "host")?, boundary::json(operation_json, "operation_json")?) };
        let inner = Arc::clone(&host.engine.host);
        host.engine.answer(async move { inner.operate(operation).await })
    })
}

/// Ends every call, wait, server and browser of the host. Any thread may call it, and more than once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arc_shutdown(host: *mut ArcHost) {
    // SAFETY: the caller's promise about pointers.
    let _ = guarded(|| unsafe { boundary::handle(host, "host") }?.engine.shutdown());
}

/// Shuts the host down and frees the handle. Accepts NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arc_host_free(host: *mut ArcHost) {
    // SAFETY: the caller's promise that this is the handle's last use.
    unsafe { boundary::free(host) }
}
