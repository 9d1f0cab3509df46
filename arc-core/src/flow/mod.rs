//! Flows: browser steps that are saved, replayed with no model, and reported.
//!
//! This module has the data and its formats. [`SaveFlow`](crate::tools::SaveFlow) makes a flow,
//! [`RunFlow`](crate::tools::RunFlow) runs one, and [`Room::report`](crate::Room::report) gathers the results.
//!
//! ```
//! use arc_core::flow::Flow;
//!
//! let flow = Flow::from_toml(
//!     r#"
//!     name = "home"
//!     steps = [
//!       { action = "open", url = "http://127.0.0.1:5173/" },
//!       { action = "expect", on = 'heading "Notes"', clean = true },
//!     ]
//!     "#,
//! )?;
//! assert_eq!(flow.steps[1]["on"], r#"heading "Notes""#);
//! assert!(flow.to_toml().starts_with(r#"name = "home""#));
//! # Ok::<(), arc_core::Error>(())
//! ```

#[cfg(feature = "git")]
mod checkout;
mod definition;
mod file;
mod files;
mod junit;
mod markup;
mod printing;
mod report;
mod run;
mod staleness;

pub use definition::{Flow, FlowTarget};
pub(crate) use definition::{MAX_FLOW_BYTES, MAX_STEPS, Part, check_name};
pub use junit::junit;
pub(crate) use printing::step_line;
pub use report::Report;
pub(crate) use run::Record;
pub use run::{FlowStatus, Run, RunStep, ServerLog};
pub(crate) use staleness::{Scan, Scanner};
