//! Carries out a [`Plan`].

mod flows;
mod once;
mod pages;
mod streams;

use std::process::ExitCode;

use arc_core::{Code, Envelope, Error, Result};
use clap::Parser;
use serde_json::json;

use crate::args::{self, Cli, Daemon, Globals, Plan, SHELL};
use crate::daemon::{self, Ask, Client};
use crate::home::Home;
use crate::output::{Output, USAGE};
use crate::request::{Request, reads_folder};
use crate::{doctor, mcp};

/// The command line, or the exit status once help or a complaint has been printed.
pub fn parse() -> Result<Cli, ExitCode> {
    Cli::try_parse().map_err(|error| {
        let json = std::env::args_os().take_while(|word| word != "--").any(|word| word == "--json");
        if json && error.use_stderr() {
            let rendered = error.to_string();
            let message = match rendered.strip_prefix("error: ") {
                Some(complaint) => complaint.split("\n\n").next().unwrap_or_default(),
                None => "a command is missing",
            };
            let message = message.split_whitespace().collect::<Vec<_>>().join(" ");
            Output::new(true).refusal(
                &Error::new(Code::InvalidArgument, message).with_hint("add --help to see the usage"),
            );
        } else {
            let _ = error.print();
        }
        if error.use_stderr() { ExitCode::from(USAGE) } else { ExitCode::SUCCESS }
    })
}

pub fn run(Cli { mut globals, command }: Cli) -> ExitCode {
    let output = Output::new(globals.json);
    let plan = match command.plan(&mut globals) {
        Ok(plan) => plan,
        Err(error) => {
            output.refusal(&error);
            return if error.code() == Code::InvalidArgument {
                ExitCode::from(USAGE)
            } else {
                ExitCode::FAILURE
            };
        }
    };
    // Only protocol may reach the stdout of an MCP server.
    let output = if matches!(plan, Plan::Mcp { .. } | Plan::Daemon(Daemon::Run)) {
        Output::new(false)
    } else {
        output
    };
    let outcome = runtime(&plan).and_then(|runtime| {
        let outcome = runtime.block_on(carry_out(plan, &globals, &output));
        // A cancelled call may still be on a blocking thread, with nobody left to want its answer.
        runtime.shutdown_background();
        outcome
    });
    outcome.map_or_else(|error| output.refusal(&error), |()| ExitCode::SUCCESS)
}

fn runtime(plan: &Plan) -> Result<tokio::runtime::Runtime> {
    let mut builder = match plan {
        Plan::Daemon(Daemon::Run) => {
            let mut builder = tokio::runtime::Builder::new_multi_thread();
            builder.worker_threads(
                std::thread::available_parallelism().map_or(2, |cores| cores.get().clamp(2, 4)),
            );
            builder
        }
        // Its steps come one after another, and a second thread would only take time to start.
        Plan::Call { tool, .. } if reads_folder(tool) => {
            let mut builder = tokio::runtime::Builder::new_current_thread();
            builder.max_blocking_threads(1);
            builder
        }
        _ => tokio::runtime::Builder::new_current_thread(),
    };
    builder
        .enable_all()
        .build()
        .map_err(|error| Error::new(Code::StartFailed, format!("cannot start a runtime: {error}")))
}

async fn carry_out(plan: Plan, globals: &Globals, output: &Output) -> Result<()> {
    let (home, room) = (Home::locate(globals.state_dir.as_deref())?, || globals.room_name());
    let send = async |request| output.reply(once::send(&home, request, output).await?);
    match plan {
        Plan::Call { tool, arguments, then } => {
            let request =
                Request::call(room()?, globals.agent().into(), globals.agent() != SHELL, tool, arguments);
            once::call(&home, request, then, output).await
        }
        Plan::InTurn(plans) => {
            for plan in plans {
                Box::pin(carry_out(plan, globals, output)).await?;
            }
            Ok(())
        }
        Plan::Tools => send(Request::Tools { room: room()? }).await,
        Plan::Operate(operation) => send(Request::Operate { room: Some(room()?), operation }).await,
        Plan::OperateOnHost(operation) => send(Request::Operate { room: None, operation }).await,
        Plan::Flow(plan) => flows::carry_out(plan, &home, globals, output).await,
        Plan::FollowLogs { name, tail } => {
            streams::logs(&home, Ask::Logs { room: room()?, name, tail }, output).await
        }
        Plan::Events { calls } => streams::events(&home, Ask::Events { room: room()?, calls }, output).await,
        Plan::Desk { open } => {
            let ask = Ask::Desk { room: room()?, named: globals.directory.is_some() };
            streams::desk(&home, ask, open, output).await
        }
        Plan::Mcp { images, groups } => mcp::serve(home, globals, images, &groups, output).await,
        Plan::Daemon(Daemon::Run) => daemon::serve(home).await,
        Plan::Daemon(command) => {
            output.reply(output.progress().during(control_daemon(&home, command)).await?)
        }
        Plan::Doctor => output.reply(output.progress().during(doctor::examine(&home, globals)).await),
        Plan::Completions(shell) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut args::command(), "arc", &mut script);
            output.verbatim(String::from_utf8_lossy(&script).trim_end())
        }
    }
}

async fn control_daemon(home: &Home, command: Daemon) -> Result<Envelope> {
    let client = if command == Daemon::Start {
        Some(Client::start(home).await?)
    } else {
        Client::connect(home).await?
    };
    match client {
        Some(client) => {
            client.ask(if command == Daemon::Stop { &Ask::Stop } else { &Ask::Status }, drop).await
        }
        None => Ok(Envelope::done("the daemon is not running", json!({ "running": false }))),
    }
}
