//! The commands that go on until they are interrupted.

use std::process::{Command, Stdio};

use arc_core::Result;
use serde_json::Value;

use crate::daemon::{Ask, Client, Update};
use crate::home::Home;
use crate::output::{self, Output};
use crate::platform;

pub async fn events(home: &Home, ask: Ask, output: &Output) -> Result<()> {
    output::exit_when_stdout_closes();
    stream(home, ask, output, |event| output::line(&output::json(&event))).await
}

pub async fn logs(home: &Home, ask: Ask, output: &Output) -> Result<()> {
    output::exit_when_stdout_closes();
    let print = |lines: Value| {
        lines.as_array().into_iter().flatten().filter_map(Value::as_str).for_each(output::plain)
    };
    stream(home, ask, output, print).await
}

pub async fn desk(home: &Home, ask: Ask, open: bool, output: &Output) -> Result<()> {
    let announce = |url: Value| {
        let (url, output) = (url.as_str().unwrap_or_default().to_owned(), *output);
        output::line(&url);
        output.note("the desk is served until you press Ctrl-C");
        if open {
            // A browser that was not running yet returns only when it is closed.
            std::thread::spawn(move || {
                if let Err(why) = open_in_browser(&url) {
                    output.note(&format!("no browser could be started ({why}); open that address in yours"));
                }
            });
        }
    };
    stream(home, ask, output, announce).await
}

fn open_in_browser(url: &str) -> Result<(), String> {
    platform::withhold_descriptors();
    let program =
        std::env::var_os("BROWSER").filter(|name| !name.is_empty()).unwrap_or(platform::OPENER.into());
    let mut opener = Command::new(&program);
    match opener.arg(url).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("{}: {status}", program.display())),
        Err(error) => Err(format!("{}: {error}", program.display())),
    }
}

async fn stream(home: &Home, ask: Ask, output: &Output, mut on_item: impl FnMut(Value)) -> Result<()> {
    let on_update = |update| {
        if let Update::Item(item) = update {
            on_item(item);
        }
    };
    let end = Client::start(home).await?.ask(&ask, on_update).await?.into_result()?;
    output.note(&end.text);
    Ok(())
}
