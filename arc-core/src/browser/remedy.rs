//! What to do about each of the browser's errors.

use super::diagnostics::OFFLINE;
use super::error::{CloseReason, Error};
use super::refusal::Refusal;
use crate::error::Remedy;
use crate::platform;
use crate::policy::FullAccess;

impl From<Error> for crate::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid(error) => error,
            Error::Closed(CloseReason::Revoked) => FullAccess::required(),
            error => remedies(&error)
                .into_iter()
                .fold(Self::new(error.code(), error.to_string()), Self::with_remedy),
        }
    }
}

fn look(goal: &str) -> Remedy {
    Remedy::call(goal, "arc_browser_snapshot")
}

fn act(goal: &str, action: &str) -> Remedy {
    Remedy::call(goal, "arc_browser_act").with("action", action)
}

fn open(goal: &str) -> Remedy {
    Remedy::call(goal, "arc_browser_open")
}

fn remedies(error: &Error) -> Vec<Remedy> {
    let advice = |text: &str| Remedy::advice(text);
    match error {
        Error::Invalid(_) => Vec::new(),
        Error::NotInstalled(_) => vec![advice(platform::chromium::HOW_TO_INSTALL)],
        Error::Launch(_) => {
            vec![advice("check the limits on processes and files, and that TMPDIR can be written")]
        }
        Error::NoSandbox => vec![advice(platform::chromium::HOW_TO_GET_A_SANDBOX)],
        Error::ExitedAtStart { .. } => {
            vec![advice("try again"), Remedy::operator("check the installation, if it recurs", "arc doctor")]
        }
        Error::Closed(_) => vec![open("start a new session")],
        Error::Busy => vec![act("give it time", "wait"), open("end a page that stays frozen")],
        Error::StaleRef(_) => vec![advice("every action and navigation ends a snapshot"), look("look again")],
        Error::StaleCursor => vec![look("start over")],
        Error::NoMatch { .. } => {
            vec![advice("a name matches whole"), look("look for a part of it").with("find", ())]
        }
        Error::Ambiguous { .. } => {
            vec![advice(r#"use one of these refs, or add (in "…") or a position such as #2"#)]
        }
        Error::PageTooLarge => vec![look("get a ref")],
        Error::Refused { refusal, .. } => vec![for_refusal(refusal)],
        Error::PartlyFilled { .. } | Error::Interrupted => vec![look("look again")],
        Error::DialogOpen(_) => vec![act("answer it", "dialog")],
        Error::NoRequest { .. } => {
            vec![Remedy::call("list them", "arc_browser_inspect").with("what", "requests")]
        }
        Error::NoDialog => vec![advice("a dialog that the page draws itself is in the snapshot")],
        Error::NoEarlierPage | Error::NoLaterPage => vec![open("open a page")],
        Error::UrlRefused(_) => vec![
            advice("only http and https on 127.0.0.1, localhost or [::1] can be opened"),
            look("see where the browser stayed"),
        ],
        Error::Unreachable { cause, .. } if cause == OFFLINE => {
            vec![Remedy::call("connect it", "arc_browser_set").with("offline", false)]
        }
        Error::Unreachable { .. } => {
            vec![
                Remedy::call("check the address, and its server", "arc_preview_target")
                    .with("action", "status"),
            ]
        }
        Error::StillLoading(_) => vec![act("it is still loading: give it time", "wait")],
        Error::WaitTimedOut { .. } => vec![Remedy::repeat("wait for up to 60 s", "seconds", ())],
        Error::ExpectationFailed { .. } => {
            vec![advice("fix the page or the expectation"), look("see all of the page")]
        }
        Error::Upload | Error::Download => vec![advice("ask the operator to try this step")],
        Error::Rejected(_) | Error::Decode(_) | Error::Script(_) => {
            vec![advice("try again, or open the page again")]
        }
    }
}

fn for_refusal(refusal: &Refusal) -> Remedy {
    Remedy::advice(match refusal {
        Refusal::Gone | Refusal::Changed | Refusal::Forgotten => return look("look again"),
        Refusal::InMenu => return act("choose it", "select"),
        Refusal::Inert => "hover over its row, or do first what the page requires to enable it",
        Refusal::Covered { .. } => "close what covers it, or wait for that to go",
        Refusal::Hidden | Refusal::Unfocused => "open or hover over what reveals it first",
        Refusal::Clipped { .. } => {
            "use the control that brings it into view; if there is none, the layout is at fault"
        }
        Refusal::PointOutOfView => "measure x and y from the element's top left",
        Refusal::Missed => "wait until it is at rest",
        Refusal::Disabled | Refusal::ReadOnly | Refusal::DisabledOption => {
            "do first what the page requires to enable it"
        }
        Refusal::Upload => "ask the operator to try this step",
        Refusal::NotAField => "click a button or a checkbox, and select from a list",
        Refusal::NotASelect => "click it, and then click the option",
        Refusal::Malformed { .. } => "give the text in that form",
        Refusal::NoOption { .. } => "give an option's label or value",
    })
}
