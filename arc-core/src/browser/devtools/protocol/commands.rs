//! Commands, each with the type of its response.

use base64::Engine;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::remote::{Exception, Frame, RemoteObject, TargetInfo};

pub(in crate::browser) trait Command: Serialize {
    const METHOD: &'static str;
    type Response: DeserializeOwned + Send;
}

macro_rules! commands {
    ($($method:literal $name:ident { $($(#[$meta:meta])* $field:ident: $type:ty),* $(,)? } $(-> $response:ty)?;)*) => {$(
        #[derive(Debug, Clone, Default, Serialize)]
        #[serde(rename_all = "camelCase")]
        pub(in crate::browser) struct $name { $($(#[$meta])* pub $field: $type),* }

        impl Command for $name {
            const METHOD: &'static str = $method;
            type Response = commands!(@response $($response)?);
        }
    )*};
    (@response) => { IgnoredAny };
    (@response $response:ty) => { $response };
}

commands! {
    "Browser.setDownloadBehavior" SetDownloadBehavior { behavior: &'static str };
    "Browser.setPermission" SetPermission { permission: Permission, setting: &'static str };

    "DOM.describeNode" DescribeNode { object_id: String } -> Described;
    "DOM.resolveNode" ResolveNode { backend_node_id: u64, execution_context_id: u64 } -> Resolved;

    "Emulation.setDeviceMetricsOverride" SetDeviceMetrics {
        width: u32,
        height: u32,
        screen_width: u32,
        screen_height: u32,
        device_scale_factor: f64,
        mobile: bool,
    };
    "Emulation.setDeviceMetricsOverride" SetScaledMetrics {
        width: u32,
        height: u32,
        screen_width: u32,
        screen_height: u32,
        device_scale_factor: f64,
        mobile: bool,
        scale: f64,
        dont_set_visible_size: bool,
    };
    "Emulation.setFocusEmulationEnabled" SetFocusEmulation { enabled: bool };
    "Emulation.setEmulatedMedia" SetEmulatedMedia { features: Vec<MediaFeature> };
    "Emulation.setLocaleOverride" SetLocale { locale: String };
    "Emulation.setTimezoneOverride" SetTimezone { timezone_id: String };
    "Emulation.setTouchEmulationEnabled" SetTouchEmulation { enabled: bool, max_touch_points: u8 };

    "Fetch.continueRequest" ContinueRequest { request_id: String };
    "Fetch.continueWithAuth" ContinueWithAuth { request_id: String, auth_challenge_response: AuthResponse };
    "Fetch.enable" EnableFetch { patterns: Vec<RequestPattern>, handle_auth_requests: bool };
    "Fetch.failRequest" FailRequest { request_id: String, error_reason: &'static str };
    "Fetch.fulfillRequest" FulfillRequest {
        request_id: String,
        response_code: u16,
        response_phrase: &'static str,
        response_headers: Vec<Header>,
        body: String,
    };

    "IO.close" CloseStream { handle: String };
    "IO.read" ReadStream { handle: String, size: usize } -> Chunk;

    "Input.cancelDragging" CancelDragging {};
    "Input.dispatchKeyEvent" KeyEvent {
        r#type: &'static str,
        key: String,
        code: String,
        windows_virtual_key_code: u8,
        modifiers: u8,
        text: String,
        commands: Vec<&'static str>,
    };
    "Input.dispatchMouseEvent" MouseEvent {
        r#type: &'static str,
        x: f64,
        y: f64,
        button: &'static str,
        buttons: u8,
        click_count: u8,
        modifiers: u8,
        force: f64,
        delta_x: f64,
        delta_y: f64,
    };
    "Input.dispatchTouchEvent" TouchEvent { r#type: &'static str, touch_points: Vec<TouchPoint> };
    "Input.insertText" InsertText { text: String };

    "Log.enable" EnableLog {};

    "Network.enable" EnableNetwork {
        max_total_buffer_size: usize,
        max_resource_buffer_size: usize,
        max_post_data_size: usize,
        enable_durable_messages: bool,
    };
    "Network.emulateNetworkConditions" EmulateNetwork {
        offline: bool,
        latency: u32,
        download_throughput: i32,
        upload_throughput: i32,
    };
    "Network.getRequestPostData" GetPostData { request_id: String } -> Content;
    "Network.getResponseBody" GetResponseBody { request_id: String } -> Content;
    "Network.loadNetworkResource" LoadResource { frame_id: String, url: String, options: LoadOptions } -> Loaded;
    "Network.setBypassServiceWorker" BypassServiceWorker { bypass: bool };
    "Network.setUserAgentOverride" SetUserAgent { user_agent: &'static str, accept_language: String };
    "Network.setCacheDisabled" SetCacheDisabled { cache_disabled: bool };

    "Page.addScriptToEvaluateOnNewDocument" AddScript { source: String, run_immediately: bool } -> AddedScript;
    "Page.addScriptToEvaluateOnNewDocument" AddIsolatedScript { source: String, world_name: &'static str, run_immediately: bool };
    "Page.bringToFront" BringToFront {};
    "Page.captureScreenshot" CaptureScreenshot {
        format: &'static str,
        clip: Clip,
        capture_beyond_viewport: bool,
    } -> Screenshot;
    "Page.createIsolatedWorld" CreateIsolatedWorld { frame_id: String, world_name: &'static str } -> IsolatedWorld;
    "Page.enable" EnablePage {};
    "Page.getFrameTree" GetFrameTree {} -> Frames;
    "Page.getNavigationHistory" GetNavigationHistory {} -> History;
    "Page.handleJavaScriptDialog" HandleDialog { accept: bool, prompt_text: String };
    "Page.navigate" Navigate { url: String } -> Navigated;
    "Page.navigateToHistoryEntry" NavigateToHistoryEntry { entry_id: u64 };
    "Page.reload" Reload {} -> Navigated;
    "Page.removeScriptToEvaluateOnNewDocument" RemoveScript { identifier: String };
    "Page.setInterceptFileChooserDialog" InterceptFileChooser { enabled: bool };
    "Page.setPrerenderingAllowed" SetPrerenderingAllowed { is_allowed: bool };
    "Page.stopLoading" StopLoading {};

    "Runtime.addBinding" AddBinding { name: &'static str };
    "Runtime.callFunctionOn" CallFunctionOn {
        object_id: String,
        function_declaration: &'static str,
        arguments: Vec<Argument>,
        #[serde(skip_serializing_if = "Option::is_none")]
        serialization_options: Option<Value>,
    } -> Evaluated;
    "Runtime.enable" EnableRuntime {};
    "Runtime.evaluate" Evaluate {
        expression: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        context_id: Option<u64>,
        await_promise: bool,
    } -> Evaluated;
    "Runtime.runIfWaitingForDebugger" RunIfWaiting {};

    "Target.attachToTarget" AttachToTarget { target_id: String, flatten: bool } -> Attached;
    "Target.closeTarget" CloseTarget { target_id: String };
    "Target.createTarget" CreateTarget { url: &'static str, for_tab: bool };
    "Target.getTargets" GetTargets { filter: Vec<TargetFilter> } -> Targets;
    "Target.sendMessageToTarget" SendMessageToTarget { session_id: String, message: String };
    "Target.setAutoAttach" SetAutoAttach { auto_attach: bool, wait_for_debugger_on_start: bool, flatten: bool };
    "Target.setDiscoverTargets" SetDiscoverTargets { discover: bool, filter: Vec<TargetFilter> };
}

impl Evaluate {
    /// In the page's own world. A promise is waited for.
    pub(in crate::browser) fn new(expression: impl Into<String>) -> Self {
        Self { expression: expression.into(), context_id: None, await_promise: true }
    }
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::browser) enum Argument {
    Value(Value),
    ObjectId(String),
}

#[derive(Debug, Clone, Default, Serialize)]
pub(in crate::browser) struct AuthResponse {
    pub response: &'static str,
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub(in crate::browser) struct Clip {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    pub scale: f64,
}

#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::browser) struct Permission {
    pub name: &'static str,
    pub allow_without_sanitization: bool,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::browser) enum RequestPattern {
    UrlPattern(String),
    ResourceType(&'static str),
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::browser) enum TargetFilter {
    Type(&'static str),
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::browser) struct Attached {
    pub session_id: String,
}

#[derive(Debug, Deserialize)]
pub(in crate::browser) struct Described {
    pub node: DescribedNode,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::browser) struct DescribedNode {
    /// The frame that it holds, if it is a frame's element.
    pub frame_id: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::browser) struct Evaluated {
    pub result: RemoteObject,
    pub exception_details: Option<Exception>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::browser) struct Frames {
    pub frame_tree: FrameTree,
}

#[derive(Debug, Default, Deserialize)]
pub(in crate::browser) struct FrameTree {
    pub frame: Frame,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::browser) struct History {
    pub current_index: isize,
    pub entries: Vec<HistoryEntry>,
}

#[derive(Debug, Deserialize)]
pub(in crate::browser) struct HistoryEntry {
    pub id: u64,
    pub url: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::browser) struct IsolatedWorld {
    pub execution_context_id: u64,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(in crate::browser) struct Navigated {
    pub error_text: Option<String>,
    pub is_download: bool,
}

#[derive(Debug, Deserialize)]
pub(in crate::browser) struct Resolved {
    pub object: RemoteObject,
}

#[derive(Debug, Deserialize)]
pub(in crate::browser) struct Screenshot {
    /// In base64.
    pub data: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::browser) struct Targets {
    pub target_infos: Vec<TargetInfo>,
}

#[derive(Debug, Clone, Serialize)]
pub(in crate::browser) struct Header {
    pub name: String,
    pub value: String,
}

#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::browser) struct LoadOptions {
    pub disable_cache: bool,
    pub include_credentials: bool,
}

#[derive(Debug, Clone, Serialize)]
pub(in crate::browser) struct MediaFeature {
    pub name: &'static str,
    pub value: &'static str,
}

#[derive(Debug, Clone, Serialize)]
pub(in crate::browser) struct TouchPoint {
    pub x: f64,
    pub y: f64,
}

#[derive(Debug, Deserialize)]
pub(in crate::browser) struct AddedScript {
    pub identifier: String,
}

#[derive(Debug, Deserialize)]
pub(in crate::browser) struct Chunk {
    #[serde(flatten)]
    pub content: Content,
    pub eof: bool,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::browser) struct Content {
    #[serde(alias = "postData", alias = "data")]
    pub body: String,
    #[serde(default)]
    pub base64_encoded: bool,
}

impl Content {
    pub(in crate::browser) fn into_bytes(self) -> Option<Vec<u8>> {
        if !self.base64_encoded {
            return Some(self.body.into_bytes());
        }
        base64::engine::general_purpose::STANDARD.decode(self.body).ok()
    }
}

#[derive(Debug, Deserialize)]
pub(in crate::browser) struct Loaded {
    pub resource: LoadedResource,
}

#[derive(Debug, Deserialize)]
pub(in crate::browser) struct LoadedResource {
    /// Set if it was loaded.
    pub stream: Option<String>,
}
