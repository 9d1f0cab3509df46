//! The commands that make a file of a reply about flows. The files are written here, as their user.

use std::path::{Path, PathBuf};

use arc_core::flow::{self, Flow, Report};
use arc_core::tools::Runs;
use arc_core::{Code, Envelope, Error, Result};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::once;
use crate::args::{FlowPlan, Globals, SHELL};
use crate::home::Home;
use crate::output::Output;
use crate::request::Request;

pub async fn carry_out(plan: FlowPlan, home: &Home, globals: &Globals, output: &Output) -> Result<()> {
    let call = async |arguments: Value| {
        let (room, agent) = (globals.room_name()?, globals.agent());
        once::send(
            home,
            Request::call(room, agent.into(), agent != SHELL, "arc_flow".into(), arguments),
            output,
        )
        .await
    };
    match plan {
        FlowPlan::Show { name } => match call(json!({ "action": "get", "name": name })).await? {
            envelope if output.is_json() => output.reply(envelope),
            // The reply's own text is cut to what a model may be given.
            envelope => output.verbatim(data::<Flow>(&envelope)?.to_toml().trim_end()),
        },
        FlowPlan::Run { arguments, junit } => {
            // What an earlier run wrote must not pass for this one's result, even if this one is killed.
            let unfinished = Error::new(Code::Cancelled, "the run did not finish");
            junit.iter().try_for_each(|file| write(file, &flow::junit(Err(&unfinished))))?;
            let envelope = async { call(arguments?).await }.await.unwrap_or_else(Envelope::from);
            let runs = data::<Runs>(&envelope).map(|reply| reply.runs);
            junit.iter().try_for_each(|file| write(file, &flow::junit(runs.as_deref())))?;
            output.reply(envelope)?;
            if runs.is_ok_and(|runs| runs.is_empty() || runs.iter().any(|run| !run.passed)) {
                std::process::exit(1);
            }
            Ok(())
        }
        FlowPlan::Report(to) => {
            let request =
                Request::Operate { room: Some(globals.room_name()?), operation: json!({ "op": "report" }) };
            let envelope = once::send(home, request, output).await?;
            let report: Report = data(&envelope)?;
            let html = to.output.map(|file| report.write_html(&file).map(|()| file)).transpose()?;
            let markdown = to.markdown.map(|folder| report.write_markdown(folder)).transpose()?;
            let files: Vec<_> =
                html.iter().chain(&markdown).map(|file: &PathBuf| file.to_string_lossy()).collect();
            output.reply(Envelope::done(
                format!("{}\nwrote {}", envelope.text(), files.join(" and ")),
                json!({ "files": files }),
            ))
        }
    }
}

fn data<T: DeserializeOwned>(envelope: &Envelope) -> Result<T> {
    match envelope.error() {
        Some(refusal) => Err(refusal.clone()),
        None => {
            T::deserialize(envelope.data()).map_err(|error| Error::new(Code::Internal, error.to_string()))
        }
    }
}

fn write(file: &Path, text: &str) -> Result<()> {
    std::fs::create_dir_all(file.parent().unwrap_or(file)).and_then(|()| std::fs::write(file, text)).map_err(
        |error| {
            Error::new(Code::Storage, format!("cannot write {}: {error}", file.display()))
                .with_hint("name a place that you may write to")
        },
    )
}
