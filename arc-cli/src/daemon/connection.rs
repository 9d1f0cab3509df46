//! One client's request, from the daemon's side.

use std::ffi::OsString;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use arc_core::{Code, Envelope, Error, Result, Room};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, BufReader};
use tokio::net::UnixStream;
use tokio::net::unix::{ReadHalf, WriteHalf};

use super::protocol::{self, Ask, Frame, Hello, VERSION};
use super::socket;
use super::state::Daemon;
use crate::desk::{self, Desk};
use crate::other_homes;
use crate::request::{Request, RoomName, blocking};

const ASK_DEADLINE: Duration = Duration::from_secs(60);
/// The history tools come and go with a `.git` folder, which no setting announces.
const TOOLS_POLL: Duration = Duration::from_secs(5);

struct Connection<'a> {
    daemon: &'a Daemon,
    writer: WriteHalf<'a>,
}

pub async fn serve(daemon: &Daemon, mut stream: UnixStream) {
    if socket::check_peer(&stream).is_err() {
        return;
    }
    let (reader, writer) = stream.split();
    let (mut reader, mut connection) = (BufReader::new(reader), Connection { daemon, writer });
    let ask = connection.greet(&mut reader).await;
    let stops = matches!(ask, Ok(Ask::Stop));
    let answer = match ask {
        Ok(ask) => connection.answer(ask, &mut reader).await,
        Err(error) => {
            Err(Error::new(Code::InvalidArgument, format!("the daemon could not read the request: {error}")))
        }
    };
    let _ =
        protocol::write(&mut connection.writer, &Frame::Done(answer.unwrap_or_else(Envelope::from))).await;
    if stops {
        // Left open, so that the client sees the very moment at which this process ends.
        std::mem::forget(stream);
    }
}

/// Runs `work` for as long as the client stays connected.
async fn while_connected(
    reader: &mut BufReader<ReadHalf<'_>>,
    work: impl Future<Output = Result<Envelope>>,
) -> Result<Envelope> {
    tokio::select! {
        answer = work => answer,
        _ = reader.read_u8() => Err(client_gone()),
    }
}

fn client_gone() -> Error {
    Error::new(Code::Cancelled, "the client has gone")
}

fn ended(text: &str) -> Result<Envelope> {
    Ok(Envelope::done(text, Value::Null))
}

impl Connection<'_> {
    async fn greet(&mut self, reader: &mut BufReader<ReadHalf<'_>>) -> io::Result<Ask> {
        let hello = Hello { version: VERSION.into(), outdated: self.daemon.executable.is_replaced().await };
        protocol::write(&mut self.writer, &hello).await?;
        tokio::time::timeout(ASK_DEADLINE, protocol::read(reader)).await?
    }

    async fn answer(&mut self, ask: Ask, reader: &mut BufReader<ReadHalf<'_>>) -> Result<Envelope> {
        let daemon = self.daemon;
        match ask {
            Ask::Status => Ok(self.status()),
            Ask::Stop => {
                daemon.stop.cancel();
                daemon.stopped.cancelled().await;
                Ok(Envelope::done("the daemon has stopped", json!({ "running": false })))
            }
            Ask::Once(request) => while_connected(reader, self.once(request)).await,
            Ask::Events { room, calls } => while_connected(reader, self.events(&room, calls)).await,
            Ask::Logs { room, name, tail } => while_connected(reader, self.logs(&room, &name, tail)).await,
            Ask::Desk { room, named } => while_connected(reader, self.desk(room, named)).await,
            Ask::Attach { room, agent } => {
                let room = room.open(&daemon.host).await?;
                daemon.attachments.attach(room.id(), &agent);
                let answer = while_connected(reader, self.tool_changes(&room)).await;
                if daemon.attachments.detach(room.id(), &agent) {
                    room.end_agent(&agent).await;
                }
                answer
            }
        }
    }

    async fn send(&mut self, frame: Frame) -> Result<()> {
        protocol::write(&mut self.writer, &frame).await.map_err(|_| client_gone())
    }

    fn status(&self) -> Envelope {
        let (pid, home) = (std::process::id(), self.daemon.home.path().to_string_lossy());
        let text = format!("the daemon is running: pid {pid}, version {VERSION}, state in {home}");
        Envelope::done(text, json!({ "running": true, "pid": pid, "version": VERSION, "state_dir": home }))
    }

    async fn once(&mut self, request: Request) -> Result<Envelope> {
        let may_restrict = matches!(request, Request::Operate { .. });
        let (report, mut reports) = tokio::sync::mpsc::channel(8);
        let answer = request.answer(&self.daemon.host, move |doing| drop(report.try_send(doing.to_owned())));
        let mut answer = std::pin::pin!(answer);
        let envelope = loop {
            tokio::select! {
                biased;
                envelope = &mut answer => break envelope,
                Some(doing) = reports.recv() => self.send(Frame::Progress(doing)).await?,
            }
        };
        if may_restrict {
            let (home, host) = (self.daemon.home.clone(), Arc::clone(&self.daemon.host));
            blocking(move || other_homes::register(&home, &host)).await?;
        }
        Ok(envelope)
    }

    async fn events(&mut self, room: &RoomName, calls: bool) -> Result<Envelope> {
        let room = room.open(&self.daemon.host).await?;
        let events = room.events();
        if calls {
            events.include_calls();
        }
        let at = format!("{:.3}", jiff::Timestamp::now());
        self.send(Frame::Item(json!({ "type": "listening", "room_id": room.id(), "at": at }))).await?;
        while let Some(event) = events.next().await {
            self.send(Frame::Item(json!(event))).await?;
        }
        ended("the room or the daemon has ended")
    }

    async fn logs(&mut self, room: &RoomName, name: &str, tail: usize) -> Result<Envelope> {
        let mut follower = room.open(&self.daemon.host).await?.follow_logs(name, tail)?;
        while let Some(lines) = follower.next().await {
            self.send(Frame::Item(json!(lines))).await?;
        }
        ended(&format!("{name} has stopped"))
    }

    /// All `arc desk` commands share one desk, which ends with the last of them.
    async fn desk(&mut self, room: RoomName, named: bool) -> Result<Envelope> {
        let host = Arc::clone(&self.daemon.host);
        let room = blocking(move || match room {
            RoomName::Folder(folder) if !named => desk::room_around(&host, OsString::from(folder).as_ref()),
            room => room.open_blocking(&host).map(Some),
        });
        let room = room.await??;
        let mut shared = self.daemon.desk.lock().await;
        let desk = match shared.upgrade() {
            Some(desk) => desk,
            None => Arc::new(Desk::start(Arc::clone(&self.daemon.host)).await.map_err(|error| {
                Error::new(Code::StartFailed, format!("the desk cannot listen on loopback: {error}"))
            })?),
        };
        *shared = Arc::downgrade(&desk);
        drop(shared);
        self.send(Frame::Item(desk.url(room.as_ref()).into())).await?;
        self.daemon.stopped.cancelled().await;
        ended("the daemon has stopped")
    }

    async fn tool_changes(&mut self, room: &Room) -> Result<Envelope> {
        let mut known = None;
        loop {
            let changed = room.changed();
            if room.is_closed() {
                return ended("the room or the daemon has ended");
            }
            let agent = room.agent("");
            let names: Value =
                blocking(move || agent.tools()).await?.into_iter().map(|tool| tool.name).collect();
            if known.replace(names.clone()).as_ref() != Some(&names) {
                self.send(Frame::Item(names)).await?;
            }
            let _ = tokio::time::timeout(TOOLS_POLL, changed).await;
        }
    }
}
