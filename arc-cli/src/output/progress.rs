//! A sign of life on stderr, once something has taken a second.

use std::io::{IsTerminal, Write};
use std::sync::Arc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use parking_lot::Mutex;

const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

#[derive(Debug, Clone, Default)]
pub struct Progress(Arc<Mutex<Option<String>>>);

impl Progress {
    pub fn set(&self, doing: &str) {
        *self.0.lock() = Some(super::paint::harmless(doing).into_owned());
    }

    pub async fn during<T>(&self, work: impl Future<Output = T>) -> T {
        tokio::select! {
            biased;
            outcome = work => outcome,
            never = self.show() => match never {},
        }
    }

    /// A spinner on a terminal, which clears itself; elsewhere a line for each new activity.
    async fn show(&self) -> std::convert::Infallible {
        tokio::time::sleep(DELAY).await;
        let spinner = std::io::stderr().is_terminal().then(|| {
            let style = ProgressStyle::with_template("{spinner} {msg} {elapsed}");
            let spinner =
                ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear).with_elapsed(DELAY);
            spinner.with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()))
        });
        let mut said = String::new();
        loop {
            let doing = self.0.lock().clone().unwrap_or_else(|| "working".into());
            match &spinner {
                Some(spinner) => {
                    spinner.set_message(doing.clone());
                    spinner.tick();
                }
                None if doing != said => drop(writeln!(std::io::stderr(), "arc: {doing}…")),
                None => {}
            }
            said = doing;
            tokio::time::sleep(TICK).await;
        }
    }
}
