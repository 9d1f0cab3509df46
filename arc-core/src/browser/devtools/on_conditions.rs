//! Puts conditions in force in every page, frame and worker.

use std::sync::Arc;

use jiff::Timestamp;

use super::emulation::{Emulation, Target, TargetKind};
use super::mocks::Paused;
use super::outbox::Route;
use super::protocol::commands::{
    AddScript, AddedScript, BypassServiceWorker, CaptureScreenshot, Clip, EmulateNetwork, Evaluate,
    MediaFeature, RemoveScript, SetEmulatedMedia, SetLocale, SetTimezone, SetTouchEmulation, SetUserAgent,
};
use super::state::BrowserState;
use crate::browser::conditions::Overrides;
use crate::browser::script;
use crate::conditions::{Conditions, Mock, Viewport};

impl BrowserState {
    pub(in crate::browser) fn conditions(&self) -> &Conditions {
        &self.emulation.conditions
    }

    pub(in crate::browser) fn overrides(&self) -> Overrides {
        let in_force = self.conditions();
        let bare = |mock: &Mock| Mock { body: None, ..mock.clone() };
        let conditions = Conditions {
            mocks: in_force.mocks.as_ref().map(|mocks| mocks.iter().map(bare).collect()),
            ..in_force.clone()
        };
        let has_page = self.tabs.open.last().is_some_and(|tab| tab.visited || self.has_popup());
        let used =
            self.route().filter(|_| has_page).and_then(|route| self.emulation.used.get(&route.channel));
        let is_lifted = |name: &&&str| in_force.emulated().all(|(own, _)| own != **name);
        let lifted =
            used.iter().flat_map(|used| &used.conditions).filter(is_lifted).map(|&name| name.to_owned());
        Overrides {
            conditions,
            lifted: lifted.collect(),
            mocked_requests: used.map_or(0, |used| used.mocked_requests),
        }
    }

    /// `conditions` have been checked. The clock starts again if `restart_clock` is set.
    pub(in crate::browser) fn set_conditions(&mut self, conditions: Conditions, restart_clock: bool) {
        let old = std::mem::replace(&mut self.emulation.conditions, conditions.clone());
        for target in &self.emulation.targets {
            let used = self.emulation.used.entry(Arc::clone(&target.route.channel)).or_default();
            used.conditions.extend(old.emulated().map(|(name, _)| name));
        }
        let (usual, current) = (Viewport::default(), self.viewport());
        self.resize(Viewport {
            width: conditions.width.or(old.width.map(|_| usual.width)).unwrap_or(current.width),
            height: conditions.height.or(old.height.map(|_| usual.height)).unwrap_or(current.height),
        });
        let moves_clock = restart_clock || conditions.now != old.now;
        if moves_clock {
            let start = conditions.now.as_deref().and_then(|now| now.parse::<Timestamp>().ok());
            self.emulation.clock_offset =
                start.map_or(0, |start| start.as_millisecond() - Timestamp::now().as_millisecond());
        }
        if conditions.mocks != old.mocks {
            self.set_mocks(conditions.mocks.as_deref().unwrap_or_default());
            self.requests.watched.clone().iter().for_each(|route| self.intercept(route));
        }
        for index in 0..self.emulation.targets.len() {
            self.emulate(index, &old, moves_clock);
        }
    }

    /// Keeps the size that is a condition in step with one that was chosen for a page.
    pub(in crate::browser) fn choose_size(&mut self, width: Option<u32>, height: Option<u32>) {
        let (conditions, usual) = (&mut self.emulation.conditions, Viewport::default());
        conditions.width = conditions.width.map(|old| width.unwrap_or(old));
        conditions.height = conditions.height.map(|old| height.unwrap_or(old));
        let width = width.or(conditions.width).unwrap_or(usual.width);
        let height = height.or(conditions.height).unwrap_or(usual.height);
        self.resize(Viewport { width, height });
    }

    pub(super) fn emulate_in_new(&mut self, route: &Route, kind: TargetKind) {
        self.emulation.targets.push(Target { route: route.clone(), kind, clock: None });
        self.emulate(
            self.emulation.targets.len() - 1,
            &Conditions::default(),
            self.conditions().now.is_some(),
        );
    }

    pub(super) fn is_service_worker(&self, route: &Route) -> bool {
        self.emulation
            .targets
            .iter()
            .any(|target| target.route == *route && target.kind == TargetKind::ServiceWorker)
    }

    pub(super) fn count_mocked(&mut self, paused: &Paused) {
        let used = self.emulation.used.entry(Arc::clone(&paused.route.channel)).or_default();
        used.mocked_requests += 1;
        used.next_is_mocked |= paused.navigates;
    }

    /// Sends one target what differs from `old`.
    fn emulate(&mut self, index: usize, old: &Conditions, moves_clock: bool) {
        let Emulation { conditions: new, clock_offset, targets, .. } = &mut self.emulation;
        let (Target { route, kind, clock }, outbox) = (&mut targets[index], &mut self.outbox);
        let has_documents = matches!(kind, TargetKind::Page | TargetKind::Frame);
        if has_documents && (new.color_scheme, new.reduced_motion) != (old.color_scheme, old.reduced_motion) {
            let features = [
                ("prefers-color-scheme", new.color_scheme.map_or("", |scheme| scheme.name())),
                ("prefers-reduced-motion", new.reduced_motion.map_or("", |_| "reduce")),
            ];
            outbox.post(
                route,
                SetEmulatedMedia {
                    features: features.map(|(name, value)| MediaFeature { name, value }).into(),
                },
            );
        }
        if has_documents && new.touch != old.touch {
            outbox.post(route, SetTouchEmulation { enabled: new.touch.is_some(), max_touch_points: 5 });
            if new.touch.is_none() && *kind == TargetKind::Page {
                // Chromium now has no pointer at all. This capture makes it read its command line, with the mouse, again.
                let clip = Clip { width: 1.0, height: 1.0, scale: 1.0, ..Clip::default() };
                self.restoring = Some(outbox.request(
                    route,
                    CaptureScreenshot { format: "png", clip, capture_beyond_viewport: true },
                ));
            }
        }
        if new.locale != old.locale {
            outbox.post(route, SetLocale { locale: new.locale.clone().unwrap_or_default() });
            // With no language at all, `navigator.languages` would keep the last.
            let tag = new.locale.as_deref().unwrap_or("en-US");
            let accept_language =
                tag.split_once('-').map_or(tag.into(), |(language, _)| format!("{tag},{language}"));
            outbox.post(route, SetUserAgent { user_agent: "", accept_language });
        }
        if new.timezone != old.timezone {
            outbox.post(route, SetTimezone { timezone_id: new.timezone.clone().unwrap_or_default() });
        }
        if new.offline != old.offline {
            let offline = new.offline.is_some();
            outbox.post(
                route,
                EmulateNetwork { offline, latency: 0, download_throughput: -1, upload_throughput: -1 },
            );
        }
        if new.mocks.is_some() != old.mocks.is_some() {
            // A request that a service worker takes never comes past the mocks.
            outbox.post(route, BypassServiceWorker { bypass: new.mocks.is_some() });
        }
        if moves_clock && has_documents {
            if let Some(Ok(AddedScript { identifier })) = clock.take().and_then(|mut added| added.poll()) {
                outbox.post(route, RemoveScript { identifier });
            }
            let script = AddScript { source: script::clock(*clock_offset), run_immediately: true };
            *clock = Some(outbox.request(route, script));
        } else if moves_clock {
            outbox.post(route, Evaluate::new(script::clock(*clock_offset)));
        }
    }
}
