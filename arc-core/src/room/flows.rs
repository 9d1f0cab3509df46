//! A room's saved flows and their runs, with staleness worked out. All of this blocks.

use std::path::Path;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::RoomState;
use crate::cancel::Cancel;
use crate::error::{Code, Error, Remedy, Result};
use crate::event::EventKind;
use crate::flow::{Flow, FlowStatus, Record, Run, Scan, Scanner};
use crate::text;

#[derive(Debug, Default)]
pub(crate) struct Flows {
    scanner: Scanner,
    /// Held from a run's start until its processes have gone, since runs share targets and ports.
    pub turn: Arc<tokio::sync::Mutex<()>>,
}

impl RoomState {
    pub(crate) fn scan(&self, cancel: &Cancel) -> Result<Scan<'_>> {
        self.flows.scanner.scan(&*self.scope()?, &self.services.store.own_paths(), cancel)
    }

    pub(crate) fn flow(&self, name: &str) -> Result<Flow> {
        self.services.store.flow(&self.id, name)?.map_or_else(|| Err(no_flow(name)), |json| read(&json))
    }

    /// Every saved flow, by name.
    pub(crate) fn saved_flows(&self) -> Result<Vec<Flow>> {
        let names = self.services.store.flow_names(&self.id)?;
        names.iter().filter(|(_, saved)| *saved).map(|(name, _)| self.flow(name)).collect()
    }

    pub(crate) fn remove_flow(&self, name: &str) -> Result<()> {
        let screenshots = self.services.store.remove_flow(&self.id, name)?.ok_or_else(|| no_flow(name))?;
        self.announce_removed(screenshots);
        self.feed.announce(EventKind::FlowRemoved { name: name.into() }, None);
        Ok(())
    }

    pub(crate) fn announce_removed(&self, artifact_ids: Vec<String>) {
        for artifact_id in artifact_ids {
            self.feed.announce(EventKind::ArtifactRemoved { artifact_id }, None);
        }
    }

    /// Every flow with its latest run, by name.
    pub(crate) fn flow_statuses(&self, cancel: &Cancel) -> Result<Vec<FlowStatus>> {
        let (store, mut staleness) = (&self.services.store, StalenessCheck::new(self, cancel));
        let status = |(name, saved): (String, bool)| {
            let Some(json) = store.runs(&self.id, &name, 1)?.pop() else {
                return Ok(FlowStatus { name, saved, last_run: None });
            };
            let record: Record = read(&json)?;
            // A file may have the name of a saved flow and other steps, and then says nothing of that one.
            let is_of_another = saved && !record.saved && self.flow(&name)?.digest() != record.flow_digest;
            let run = staleness.evaluate(record)?;
            let last_run = Some(Run { stale: run.stale || is_of_another, ..run });
            Ok(FlowStatus { name, saved, last_run })
        };
        store.flow_names(&self.id)?.into_iter().map(status).collect()
    }

    /// The runs that are kept of one flow, newest first.
    pub(crate) fn runs(&self, name: &str, cancel: &Cancel) -> Result<Vec<Run>> {
        let (saved, mut staleness) =
            (self.services.store.runs(&self.id, name, u32::MAX)?, StalenessCheck::new(self, cancel));
        if saved.is_empty() {
            self.flow(name)?;
        }
        saved.iter().map(|json| staleness.evaluate(read(json)?)).collect()
    }

    /// Its `stale` is not worked out.
    pub(crate) fn last_passing_run(&self, name: &str) -> Result<Option<Run>> {
        self.services
            .store
            .last_passing_run(&self.id, name)?
            .map(|json| Ok(read::<Record>(&json)?.run))
            .transpose()
    }
}

/// Says of runs whether they are stale, after at most one look at the work folder.
pub(crate) struct StalenessCheck<'a> {
    room: &'a RoomState,
    cancel: &'a Cancel,
    scan: Option<Scan<'a>>,
}

impl<'a> StalenessCheck<'a> {
    pub(crate) fn new(room: &'a RoomState, cancel: &'a Cancel) -> Self {
        Self { room, cancel, scan: None }
    }

    pub(crate) fn evaluate(&mut self, record: Record) -> Result<Run> {
        let stale = !self.has_same_flow(&record)? || !self.scan()?.is_as(&record.folder)?;
        Ok(Run { stale, ..record.run })
    }

    fn scan(&mut self) -> Result<&mut Scan<'a>> {
        let scan = self.scan.take().map_or_else(|| self.room.scan(self.cancel), Ok)?;
        Ok(self.scan.insert(scan))
    }

    fn has_same_flow(&self, record: &Record) -> Result<bool> {
        let store = &self.room.services.store;
        let now = match &record.file {
            _ if record.saved => {
                store.flow(&self.room.id, &record.run.name)?.map(|json| read(&json)).transpose()?
            }
            // Opening a pipe could hang, and closing the store's lock would drop it.
            Some(file) => (Path::new(file).metadata().ok())
                .filter(|found| found.is_file() && found.len() > 0 && !store.is_lock(found))
                .and_then(|_| Flow::read(file).ok()),
            None => return Ok(true),
        };
        Ok(now.is_some_and(|flow| flow.digest() == record.flow_digest))
    }
}

fn read<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| {
        Error::new(Code::Storage, format!("a saved flow or run is unreadable: {error}"))
            .with_remedy(Remedy::advice("use the version of Arc that saved it"))
            .with_remedy(Remedy::operator("remove the flow", "arc flow remove NAME"))
    })
}

fn no_flow(name: &str) -> Error {
    Error::new(Code::NotFound, format!("this room has no saved flow called \"{}\"", text::inline(name, 80)))
        .with_remedy(Remedy::call("see its flows", "arc_flow").with("action", "list"))
}
