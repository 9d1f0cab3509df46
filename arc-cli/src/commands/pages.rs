//! Joins the pages of a result into one envelope, for `--all` with `--json`.

use arc_core::Envelope;
use arc_core::tools::Reply;
use serde_json::Value;

/// Lists are joined, as are a page's `snapshot`, a request's bodies and a commit's `message`. Any other field is
/// as the first page has it.
pub fn join(pages: Vec<Reply<Value>>) -> Envelope {
    let notes = pages.last().map(|last| last.notes().to_vec()).unwrap_or_default();
    let text = pages.iter().map(Reply::body).collect::<Vec<_>>().join("\n");
    let mut joined = serde_json::Map::new();
    for (name, value) in pages.into_iter().filter_map(|page| page.data.as_object().cloned()).flatten() {
        match (joined.get_mut(&name), value) {
            _ if name == "next_cursor" || name == "continues" => {}
            // A list that every page repeats, such as that of skipped files, is no list of items.
            (Some(Value::Array(items)), Value::Array(more)) if *items != more || is_cut(items) => {
                items.extend(more)
            }
            (Some(Value::String(message)), Value::String(more)) if name == "message" => {
                message.push_str(&more)
            }
            (Some(Value::String(tree)), Value::String(more)) if name == "snapshot" => {
                tree.extend(["\n", &more])
            }
            (Some(Value::String(body)), Value::String(more)) if name.ends_with("_body") => {
                body.push_str(&more)
            }
            (Some(_), _) => {}
            (None, value) => drop(joined.insert(name, value)),
        }
    }
    Ok(Reply::new(text, joined).with_notes(notes)).into()
}

/// The pieces of one long line can be equal.
fn is_cut(items: &[Value]) -> bool {
    items.last().is_some_and(|item| item["continues"] == true)
}
