//! Arc's tools and envelopes in MCP's terms.

use arc_core::Envelope;
use arc_core::tools::{Effect, Receipt, ToolInfo};
use base64::Engine;
use rmcp::model::{CallToolResult, ContentBlock, Tool, ToolAnnotations};
use serde::Deserialize;

use super::images;

/// Some clients refuse a result of over 1 MB. This leaves room for the text.
const MAX_BASE64_BYTES: usize = 940_000;
/// Of a reply with many screenshots, the last ones are sent.
const MAX_RECEIPTS_SHOWN: usize = 4;

pub fn tool(info: ToolInfo) -> Tool {
    // Left out, `destructiveHint` and `openWorldHint` are taken to be true.
    let annotations = match info.effect {
        Effect::ReadOnly => ToolAnnotations::new().read_only(true).destructive(false).open_world(false),
        Effect::Additive => ToolAnnotations::new().read_only(false).destructive(false).open_world(false),
        _ => ToolAnnotations::new().read_only(false).destructive(true),
    };
    let schema = info.input_schema.as_object().cloned().unwrap_or_default();
    Tool::new(info.name, info.description, schema).with_annotations(annotations)
}

/// Text and images only: several clients drop both when there is structured content as well. It blocks.
pub fn result(envelope: &Envelope, with_images: bool) -> CallToolResult {
    let mut blocks = vec![ContentBlock::text(envelope.text())];
    let data = envelope.data();
    let listed = data["receipts"].as_array().into_iter().flatten();
    let receipts = listed.chain([data]).filter_map(|receipt| Receipt::deserialize(receipt).ok());
    let receipts: Vec<_> = receipts.filter(|_| with_images).collect();
    let (unshown, shown) = receipts.split_at(receipts.len().saturating_sub(MAX_RECEIPTS_SHOWN));
    if !unshown.is_empty() {
        let note = format!("[only the last {} images follow; `arc_artifact` gets the others]", shown.len());
        blocks.push(ContentBlock::text(note));
    }
    for receipt in shown {
        match receipt.read() {
            Ok(bytes) => blocks.extend(image_blocks(receipt, bytes, shown.len())),
            Err(damage) => return result(&damage.into(), false),
        }
    }
    if envelope.is_ok() { CallToolResult::success(blocks) } else { CallToolResult::error(blocks) }
}

/// The image, which is one of `among` that share a result, after a note if it is not the stored one.
fn image_blocks(receipt: &Receipt, bytes: Vec<u8>, among: usize) -> Vec<ContentBlock> {
    let block = |bytes: &[u8], media_type: &str| {
        ContentBlock::image(base64::engine::general_purpose::STANDARD.encode(bytes), media_type)
    };
    let max_bytes = MAX_BASE64_BYTES / among / 4 * 3;
    if bytes.len() <= max_bytes && receipt.width.max(receipt.height) <= images::MAX_SIDE {
        return vec![block(&bytes, &receipt.media_type)];
    }
    let id = &receipt.artifact_id;
    match images::fit(&bytes, max_bytes, images::MAX_TILES / among as u32) {
        Ok(copy) => {
            let note = format!(
                "[{id} is too large to send whole, so this is {copy}. The stored image is unchanged]"
            );
            let tiles = copy.tiles.iter().map(|tile| block(tile, copy.format.to_mime_type()));
            [ContentBlock::text(note)].into_iter().chain(tiles).collect()
        }
        Err(error) => {
            vec![ContentBlock::text(format!("[{id} is saved, but no copy can be made to show you: {error}]"))]
        }
    }
}
