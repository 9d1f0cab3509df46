//! A receipt in words.

use super::{CapturedPage, Receipt};
use crate::conditions::staged;
use crate::text::{counted, inline};
use crate::tools::Reply;

/// The reply to a call that saved an image, or repeated one that did.
pub(super) fn saved(receipt: Receipt) -> Reply<Receipt> {
    let opening = if receipt.replayed { "Already saved as" } else { "Saved" };
    Reply::new(format!("{opening} artifact {}\n{}", summary(&receipt), details(&receipt)), receipt)
}

/// All that is known of an artifact. The description comes last, being what a cut would cost least.
pub(super) fn whole(receipt: Receipt) -> Reply<Receipt> {
    let description = receipt.description.as_deref().map(|text| format!("\n{}", inline(text, usize::MAX)));
    let text = format!("{}\n{}{}", listed(&receipt), details(&receipt), description.unwrap_or_default());
    Reply::new(text, receipt)
}

/// One line for each of several images that a call has saved.
#[cfg(feature = "browser")]
pub(crate) fn saved_line(receipt: &Receipt) -> String {
    let page = receipt.page.as_ref().map(|page| format!(": {}", findings(page))).unwrap_or_default();
    format!("saved artifact {}{page}", summary(receipt))
}

/// One line of a list.
pub(super) fn listed(receipt: &Receipt) -> String {
    let minute = receipt.created_at.get(..16).unwrap_or_default();
    let staged = receipt.page.as_ref().and_then(staging).map_or("", |_| ", under set conditions");
    format!("{} by {} at {minute}Z{staged}", summary(receipt), receipt.agent)
}

fn summary(receipt: &Receipt) -> String {
    let Receipt { artifact_id, media_type, width, height, bytes, alt, .. } = receipt;
    let kind = media_type.trim_start_matches("image/");
    format!("{artifact_id} \"{}\" ({kind} {width}x{height}, {})", inline(alt, usize::MAX), size(*bytes))
}

fn details(receipt: &Receipt) -> String {
    let page = receipt.page.as_ref().map(|page| captured(page) + "\n").unwrap_or_default();
    let path = inline(&receipt.path.to_string_lossy(), usize::MAX);
    format!("{page}file {path}\nsha256 {}\nmessage {}", receipt.sha256, receipt.message_id)
}

fn captured(page: &CapturedPage) -> String {
    format!("page {} \"{}\": {}", inline(&page.url, 300), inline(&page.title, 100), findings(page))
}

fn findings(page: &CapturedPage) -> String {
    let mut notes = vec![
        counted(page.console_errors, "console error"),
        counted(page.blocked_requests, "blocked request"),
    ];
    notes.extend(
        page.failed_requests.filter(|&count| count > 0).map(|count| counted(count, "failed request")),
    );
    notes.extend(page.omissions());
    staging(page).into_iter().fold(notes.join(", "), |notes, staged| format!("{notes}; {staged}"))
}

fn staging(page: &CapturedPage) -> Option<String> {
    staged(page.conditions.as_ref()?, &page.lifted_conditions, page.mocked_requests.unwrap_or(0))
}

fn size(bytes: u64) -> String {
    match bytes {
        ..1000 => format!("{bytes} B"),
        1000..999_500 => format!("{} kB", (bytes + 500) / 1000),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}
