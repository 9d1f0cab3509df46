//! Authority as values. An engine asks for one of these types, and only a check can make it.

mod access;
mod deny;
mod glob;
mod language;
mod loopback;
mod scope;

pub use access::FullAccess;
pub(crate) use access::Hold;
pub(crate) use deny::{Deny, DenyRule, escape_braces};
pub use glob::Glob;
pub use language::Language;
pub use loopback::ReservedPort;
pub(crate) use loopback::{LoopbackUrl, ReservedPorts};
pub use scope::Scope;
pub(crate) use scope::{DocPath, Selection, work_folder};
