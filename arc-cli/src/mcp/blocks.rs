//! Arc's tools and envelopes in MCP's terms.

use arc_core::Envelope;
use arc_core::tools::{Effect, ToolInfo};
use base64::Engine;
use rmcp::model::{CallToolResult, ContentBlock, Tool, ToolAnnotations};
use serde_json::Value;

/// Model APIs reject an image with a longer side, or with more base64 than this, and the whole
/// conversation with it.
const MAX_IMAGE_SIDE: u64 = 8000;
const MAX_IMAGE_BASE64_BYTES: u64 = 5 << 20;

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

/// Text and images only: several clients drop both when there is structured content as well.
pub fn result(envelope: &Envelope, images: bool) -> CallToolResult {
    let mut blocks = vec![ContentBlock::text(envelope.text())];
    blocks.extend(images.then(|| image(envelope.data())).flatten());
    if envelope.is_ok() { CallToolResult::success(blocks) } else { CallToolResult::error(blocks) }
}

/// The image that `data` is the receipt of, if it is one, or the reason why it is not sent.
fn image(data: &Value) -> Option<ContentBlock> {
    let (path, media_type) = (data["path"].as_str()?, data["media_type"].as_str()?);
    let (side, bytes) = (data["width"].as_u64()?.max(data["height"].as_u64()?), data["bytes"].as_u64()?);
    if side > MAX_IMAGE_SIDE || bytes.div_ceil(3) * 4 > MAX_IMAGE_BASE64_BYTES {
        return Some(ContentBlock::text(
            "The image is saved, but is too large to show you. Take the viewport or one element.",
        ));
    }
    Some(match std::fs::read(path) {
        Ok(image) => ContentBlock::image(base64::engine::general_purpose::STANDARD.encode(image), media_type),
        Err(error) => ContentBlock::text(format!("The image cannot be read: {error}")),
    })
}
