//! Carries TCP connections across a seal's boundary.

use std::io;
use std::os::fd::AsFd;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::{Semaphore, oneshot};

use crate::platform::descriptors;

const MAX_CONNECTIONS: u64 = 4096;
const BACKLOG: u32 = 1024;
const BUFFER_BYTES: usize = 32 << 10;
const OUT_OF_DESCRIPTORS_PAUSE: Duration = Duration::from_millis(50);

/// A client, and the server that was found for it.
type Pair = (TcpStream, Option<TcpStream>);

/// Listens on a thread of its own, so that a busy caller holds up no server. When it has been dropped, its port
/// and all its connections are closed.
#[derive(Debug)]
pub(super) struct Relay {
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
    /// Second handles on the listening sockets, which `std` can shut down only as streams.
    listeners: Vec<std::net::TcpStream>,
}

/// The connections that all the relays of one seal may have open. Each takes two of the host's descriptors, so
/// a seal gets a quarter of those. Further clients wait their turn.
pub(super) fn connection_limit() -> Arc<Semaphore> {
    Arc::new(Semaphore::new((descriptors::limit() / 8).min(MAX_CONNECTIONS) as usize))
}

impl Relay {
    /// `pair` finds the server for each client of the bound `sockets`.
    pub(super) fn new<F>(
        sockets: Vec<TcpSocket>,
        turns: Arc<Semaphore>,
        pair: impl Fn(TcpStream) -> F + Send + Sync + 'static,
    ) -> io::Result<Self>
    where
        F: Future<Output = Option<Pair>> + Send + 'static,
    {
        let handle = |socket: &TcpSocket| socket.as_fd().try_clone_to_owned().map(Into::into);
        let listeners = sockets.iter().map(handle).collect::<io::Result<_>>()?;
        let ((stop, stopped), (report, listening)) = (oneshot::channel(), std::sync::mpsc::channel());
        let serve = move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            let pair = Arc::new(pair);
            let entered = runtime.enter();
            for socket in sockets {
                runtime.spawn(accept(socket.listen(BACKLOG)?, Arc::clone(&pair), Arc::clone(&turns)));
            }
            drop(entered);
            Ok(runtime)
        };
        let thread = std::thread::Builder::new().name("arc-relay".into()).spawn(move || match serve() {
            Ok(runtime) => {
                _ = report.send(Ok(()));
                _ = runtime.block_on(stopped);
            }
            Err(error) => _ = report.send(Err::<(), io::Error>(error)),
        })?;
        let relay = Self { running: Some((stop, thread)), listeners };
        listening.recv().map_err(io::Error::other)?.map(|()| relay)
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            _ = thread.join();
        }
        // Closing would leave the port taken while a child that the host has just forked holds a copy of the socket.
        self.listeners.iter().for_each(|listener| _ = listener.shutdown(std::net::Shutdown::Both));
    }
}

async fn accept<F>(listener: TcpListener, pair: Arc<impl Fn(TcpStream) -> F>, turns: Arc<Semaphore>)
where
    F: Future<Output = Option<Pair>> + Send + 'static,
{
    loop {
        let Ok((client, _)) = listener.accept().await else {
            tokio::time::sleep(OUT_OF_DESCRIPTORS_PAUSE).await;
            continue;
        };
        let Ok(turn) = Arc::clone(&turns).acquire_owned().await else { return };
        _ = client.set_nodelay(true);
        let paired = pair(client);
        tokio::spawn(async move {
            if let Some((client, server)) = paired.await {
                carry(client, server).await;
            }
            drop(turn);
        });
    }
}

/// A failure on one side is a reset on the other, so that a cut answer is not taken for a whole one.
async fn carry(mut client: TcpStream, server: Option<TcpStream>) {
    let Some(mut server) = server else { return drop(client.set_zero_linger()) };
    _ = server.set_nodelay(true);
    let carried =
        tokio::io::copy_bidirectional_with_sizes(&mut client, &mut server, BUFFER_BYTES, BUFFER_BYTES);
    if carried.await.is_err() {
        _ = (client.set_zero_linger(), server.set_zero_linger());
    }
}
