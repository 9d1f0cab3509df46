//! A room's cache of walks through its history, which is let go when it has been idle.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::task::JoinHandle;

use crate::history::Cache;

const IDLE_TIMEOUT: Duration = Duration::from_secs(10 * 60);

#[derive(Debug, Default)]
pub(crate) struct History(Arc<Mutex<Option<Cached>>>);

#[derive(Debug)]
struct Cached {
    cache: Cache,
    expires: Instant,
    timer: Option<JoinHandle<()>>,
}

impl History {
    /// The cache, which is kept for a while from now on.
    pub(crate) fn cache(&self) -> Cache {
        self.cache_for(IDLE_TIMEOUT)
    }

    /// Lets go of the cache. A call that is still using it frees it when it ends.
    pub(crate) fn release(&self) {
        let cached = self.0.lock().take();
        cached.and_then(|cached| cached.timer).inspect(|timer| timer.abort());
    }

    fn cache_for(&self, idle_limit: Duration) -> Cache {
        let (mut cached, expires) = (self.0.lock(), Instant::now() + idle_limit);
        let cached = cached.get_or_insert_with(|| Cached { cache: Cache::default(), expires, timer: None });
        cached.expires = expires;
        // A task ends with its runtime, and the next call may come on another.
        if cached.timer.as_ref().is_none_or(JoinHandle::is_finished) {
            let runtime = tokio::runtime::Handle::try_current().ok();
            cached.timer = runtime.map(|runtime| runtime.spawn(expire(Arc::downgrade(&self.0), expires)));
        }
        cached.cache.clone()
    }
}

async fn expire(cached: Weak<Mutex<Option<Cached>>>, mut expires: Instant) {
    loop {
        tokio::time::sleep_until(expires.into()).await;
        let Some(cached) = cached.upgrade() else { return };
        let mut cached = cached.lock();
        cached.take_if(|cached| cached.expires <= expires);
        let Some(renewed) = &*cached else { return };
        expires = renewed.expires;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_cache_goes_when_it_is_idle_or_released() {
        let history = History::default();
        history.cache_for(Duration::ZERO);
        let renewed = Instant::now() + Duration::from_millis(20);
        history.cache_for(Duration::from_millis(20));
        let timer = history.0.lock().as_mut().unwrap().timer.take().unwrap();
        timer.await.unwrap();
        assert!(history.0.lock().is_none() && Instant::now() >= renewed);

        history.cache();
        history.release();
        assert!(history.0.lock().is_none());
    }
}
