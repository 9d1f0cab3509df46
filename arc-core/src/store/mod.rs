//! The state directory: rooms, receipts, flows and runs in SQLite, and images under their SHA-256.
//!
//! A blob is durable before the receipt that names it is committed, and is unlinked only after its
//! last receipt is gone. So a crash can leave a blob that nobody owns, which the next owner of the
//! directory sweeps up, but never a receipt without its blob.

mod blobs;
mod database;
mod directory;
mod error;
mod evidence;
#[cfg(feature = "browser")]
mod flows;
mod handle;
mod layout;
mod media;
mod peek;
mod receipts;
mod rooms;
mod storage;

pub use blobs::DamageKind;
pub(crate) use evidence::Draft;
pub use evidence::{Damage, Verification};
#[cfg(feature = "browser")]
pub(crate) use flows::EndedRun;
pub(crate) use handle::{DEFAULT_ROOM_QUOTA, Store};
pub(crate) use media::{Image, MAX_IMAGE_BYTES, too_large};
pub use receipts::{CapturedPage, Receipt};
pub(crate) use receipts::{Key, RequestKey};
pub(crate) use rooms::SavedRoom;
