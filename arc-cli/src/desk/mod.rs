//! The operator's page, served on loopback.
//!
//! It is written against arc-core's public API alone, which proves that any application could do the same.

mod api;
mod assets;
mod connections;
mod guard;

use std::io;
use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::Arc;

use arc_core::{Host, Room};
use axum::{Router, middleware};
use tokio::net::TcpListener;
use tokio_util::sync::{CancellationToken, DropGuard};

use connections::Connections;
use guard::Guard;

/// Serves the page until it is dropped, which also disconnects the pages that are open.
#[derive(Debug)]
pub struct Desk {
    guard: Arc<Guard>,
    _serving: DropGuard,
}

impl Desk {
    /// Starts to serve on a free port, which no agent may open from then on.
    pub async fn start(host: Arc<Host>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let port = listener.local_addr()?.port();
        let guard = Arc::new(Guard::new(port)?);
        let reserved = host.reserve_port(port);

        let app = Router::new()
            .nest(&guard.root(), assets::routes().nest("/api", api::routes(host)))
            .layer(middleware::from_fn_with_state(Arc::clone(&guard), guard::check));
        let stop = CancellationToken::new();
        let server = axum::serve(Connections::new(listener, stop.clone()), app).into_future();
        let serving = stop.clone().run_until_cancelled_owned(server);
        tokio::spawn(async move {
            serving.await;
            drop(reserved);
        });
        Ok(Self { guard, _serving: stop.drop_guard() })
    }

    /// The address of the page, showing this room. It holds the token, so it is for the operator alone.
    pub fn url(&self, room: Option<&Room>) -> String {
        room.map_or_else(|| self.guard.url(), |room| format!("{}#{}", self.guard.url(), room.id()))
    }
}

/// The room to show to someone who opens the desk from `folder`: the nearest that holds it. This blocks.
///
/// Looking makes no room, except the very first, and that never for the whole of the home folder.
pub fn room_around(host: &Host, folder: &Path) -> arc_core::Result<Option<Room>> {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let (folder, rooms) = (real(folder), host.rooms());
    let holds_home = std::env::home_dir().is_some_and(|home| real(&home).starts_with(&folder));
    if rooms.is_empty() && !holds_home {
        return host.room(folder).map(Some);
    }
    let around = rooms.into_iter().filter(|room| folder.starts_with(room.workspace()));
    Ok(around.max_by_key(|room| room.workspace().as_os_str().len()))
}
