//! A target's errors, with the arguments and actions that help.

use super::spec::{self, MAX_SECONDS, SAFE_WAIT_SECONDS};
use super::{checks, excerpt, wording};
use crate::error::{Code, Error, Remedy};
use crate::preview::{self, ErrorKind, HealthProblem};
use crate::room::previews::TargetError;
use crate::tools::Call;

/// Leaves the cause room within what the door allows an error's message.
const LOG_TOKENS: usize = 3000;

impl From<TargetError> for Error {
    fn from(error: TargetError) -> Self {
        let message = error.to_string();
        let stop = |goal, name: String| spec::action(goal, "stop").with("name", name);
        match error {
            TargetError::NotFound { cancelled: Some(start), .. } => {
                let (words, remedy) = wording::cancelled(&start);
                Self::new(Code::NotFound, format!("{message}: {words}")).with_remedy(remedy)
            }
            TargetError::NotFound { others, .. } if others.is_empty() => {
                Self::new(Code::NotFound, message).with_hint("this room has no targets")
            }
            TargetError::NotFound { others, .. } => {
                Self::new(Code::NotFound, message).with_hint(format!("the targets are {}", others.join(", ")))
            }
            TargetError::NameTaken { name, .. } => Self::new(Code::NameTaken, message)
                .with_remedy(stop("choose another name, or stop it first", name)),
            TargetError::TooMany => {
                Self::new(Code::TooLarge, message).with_hint("stop one that is no longer needed")
            }
            TargetError::PortOfTarget { name, .. } => Self::new(Code::PortInUse, message)
                .with_remedy(stop("choose another port, or stop that target", name)),
            TargetError::PortOfOtherRoom(_) => {
                Self::new(Code::PortInUse, message).with_hint("choose another port; nothing was started")
            }
            TargetError::Server(error) if *error.kind() == ErrorKind::Refused => {
                Self::new(error.code(), "the room's `commands` setting no longer allows its command")
                    .with_remedy(checks::allow_it())
            }
            TargetError::Server(error) => error.into(),
        }
    }
}

/// The error of a start, with the server's last output and without its secrets.
pub(super) fn of_start(call: &Call, error: TargetError) -> Error {
    let output = match &error {
        TargetError::Server(error) => error.output().map(<[_]>::to_vec),
        _ => None,
    };
    let error = Error::from(error);
    let cause = call.room.previews.masker().mask(error.message());
    let message =
        match output.map(|lines| excerpt::newest_that_fit(lines, &call.room.services.counter, LOG_TOKENS)) {
            None => cause.into(),
            Some(lines) if lines.is_empty() => format!("{cause}. It printed nothing"),
            Some(lines) => format!("{cause}. Its last output:{}", excerpt::quoted(&lines)),
        };
    error.with_message(message)
}

/// The arguments with which a registration that failed so may succeed.
pub(super) fn other_arguments(error: &preview::Error) -> Vec<Remedy> {
    let longer = |goal, seconds: f64| {
        Remedy::repeat(goal, "timeout_seconds", (seconds * 2.0).clamp(600.0, MAX_SECONDS) as u64)
            .with("wait_seconds", SAFE_WAIT_SECONDS)
    };
    let other_page = Remedy::repeat("probe another page", "health_path", ());
    match error.kind() {
        ErrorKind::Assignment => vec![Remedy::repeat("set the variable", "env", ())],
        ErrorKind::WrongAddress { port, listening, .. } => match &listening[..] {
            [first, ..] if listening.iter().all(|address| address.port() != *port) => vec![
                Remedy::repeat("or take the one that it chose", "port", first.port()),
                longer("if it opens its port later, give it time", 0.0),
            ],
            _ => Vec::new(),
        },
        ErrorKind::TimedOut { problem, timeout, .. } => {
            let slow = longer("if it is slow, give it time", timeout.as_secs_f64());
            match *problem {
                HealthProblem::Status(status @ ..500) | HealthProblem::RedirectsAway { status, .. } => {
                    vec![other_page, Remedy::repeat("or accept that answer", "health_status", status)]
                }
                HealthProblem::Status(_) | HealthProblem::NoAnswer => vec![other_page, slow],
                HealthProblem::TooManyRedirects => vec![other_page],
                _ => vec![slow],
            }
        }
        _ => Vec::new(),
    }
}
