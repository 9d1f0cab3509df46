//! What both responses and events describe: values in a page, and frames.

use serde::Deserialize;
use serde_json::Value;

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(in crate::browser) struct RemoteObject {
    #[serde(rename = "type")]
    pub kind: String,
    pub subtype: Option<String>,
    pub value: Value,
    pub description: Option<String>,
    pub object_id: Option<String>,
    pub preview: Option<Preview>,
    pub deep_serialized_value: Value,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(in crate::browser) struct Preview {
    pub properties: Vec<Property>,
    pub overflow: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(in crate::browser) struct Property {
    pub name: String,
    pub value: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(in crate::browser) struct Exception {
    pub text: String,
    pub exception: RemoteObject,
    pub url: Option<String>,
    pub line_number: u64,
    pub stack_trace: Option<serde::de::IgnoredAny>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(in crate::browser) struct Frame {
    pub parent_id: Option<String>,
    pub url: String,
    pub url_fragment: String,
    /// Set when the frame shows Chromium's error page.
    pub unreachable_url: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::browser) struct TargetInfo {
    pub target_id: String,
    #[serde(rename = "type")]
    pub kind: String,
}
