//! What the browser sends. An event that is not listed here fails to parse, and is dropped.

use serde::Deserialize;
use serde_json::Value;

use super::remote::{Exception, Frame, RemoteObject, TargetInfo};
use crate::browser::network::Headers;

/// An event of the driver's own tab.
#[derive(Debug, Deserialize)]
#[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
pub(in crate::browser::devtools) enum DriverEvent {
    #[serde(rename = "Target.receivedMessageFromTarget")]
    Message { session_id: String, message: String },
    #[serde(rename = "Target.targetCreated")]
    TabCreated { target_info: TargetInfo },
    #[serde(rename = "Target.targetDestroyed")]
    TabDestroyed { target_id: String },
}

/// A response, which has an `id`, or else an event.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(in crate::browser::devtools) struct Message {
    pub session_id: Option<String>,
    pub id: Option<u64>,
    pub result: Value,
    pub error: Option<Rejection>,
    pub method: String,
    pub params: Value,
}

#[derive(Debug, Deserialize)]
pub(in crate::browser::devtools) struct Rejection {
    pub message: String,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
pub(in crate::browser::devtools) enum PageEvent {
    #[serde(rename = "Runtime.consoleAPICalled")]
    Console { r#type: String, args: Vec<RemoteObject>, stack_trace: Option<StackTrace> },
    #[serde(rename = "Runtime.exceptionThrown")]
    Exception { exception_details: Box<Exception> },
    #[serde(rename = "Runtime.bindingCalled")]
    Binding { payload: String },
    #[serde(rename = "Log.entryAdded")]
    Log { entry: LogEntry },
    #[serde(rename = "Page.javascriptDialogOpening")]
    DialogOpened { r#type: String, message: String, default_prompt: Option<String> },
    #[serde(rename = "Page.javascriptDialogClosed")]
    DialogClosed {},
    #[serde(rename = "Page.fileChooserOpened")]
    FileChooser {},
    #[serde(rename = "Page.downloadWillBegin")]
    Download {},
    #[serde(rename = "Page.windowOpen")]
    WindowOpen { url: String },
    #[serde(rename = "Page.frameRequestedNavigation")]
    NavigationRequested { frame_id: String, reason: String },
    #[serde(rename = "Page.frameNavigated")]
    Navigated { frame: Frame },
    #[serde(rename = "Page.navigatedWithinDocument")]
    NavigatedWithinDocument { frame_id: String, url: String },
    #[serde(rename = "Target.attachedToTarget")]
    Attached { session_id: String, target_info: TargetInfo },
    #[serde(rename = "Target.detachedFromTarget")]
    Detached { session_id: String },
    #[serde(rename = "Inspector.targetCrashed")]
    Crashed {},
}

#[derive(Debug, Deserialize)]
#[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
pub(in crate::browser::devtools) enum NetworkEvent {
    #[serde(rename = "Fetch.requestPaused")]
    Paused {
        request_id: String,
        request: Request,
        resource_type: String,
        frame_id: Option<String>,
        network_id: Option<String>,
    },
    #[serde(rename = "Fetch.authRequired")]
    AuthRequired { request_id: String },
    #[serde(rename = "Network.requestWillBeSent")]
    Requested(Requested),
    #[serde(rename = "Network.requestWillBeSentExtraInfo")]
    SentHeaders { request_id: String, headers: Headers },
    #[serde(rename = "Network.responseReceivedExtraInfo")]
    ReceivedHeaders { request_id: String, headers: Headers },
    #[serde(rename = "Network.responseReceived", alias = "Network.webSocketHandshakeResponseReceived")]
    Responded { request_id: String, r#type: Option<String>, response: Response, timestamp: Option<f64> },
    #[serde(rename = "Network.dataReceived")]
    Received { request_id: String, data_length: u64, timestamp: Option<f64> },
    #[serde(rename = "Network.loadingFailed")]
    Failed {
        request_id: String,
        #[serde(deserialize_with = "super::failure")]
        error_text: String,
        canceled: Option<bool>,
        timestamp: Option<f64>,
    },
    #[serde(rename = "Network.loadingFinished", alias = "Network.webSocketClosed")]
    Finished { request_id: String, timestamp: Option<f64> },
    #[serde(rename = "Network.webSocketCreated")]
    SocketCreated { request_id: String, url: String },
    #[serde(rename = "Network.webSocketFrameError")]
    SocketFailed { request_id: String, error_message: String },
}

#[derive(Debug, Deserialize)]
pub(in crate::browser::devtools) struct LogEntry {
    pub source: String,
    pub level: String,
    pub text: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::browser::devtools) struct StackTrace {
    pub call_frames: Vec<CallFrame>,
}

/// Its line and column count from 0.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::browser::devtools) struct CallFrame {
    pub url: String,
    pub line_number: i64,
    pub column_number: i64,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(in crate::browser::devtools) struct Requested {
    pub request_id: String,
    pub request: Request,
    pub r#type: String,
    pub frame_id: Option<String>,
    /// The answer to the step before.
    pub redirect_response: Option<Response>,
    pub timestamp: Option<f64>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(in crate::browser::devtools) struct Request {
    pub method: String,
    pub url: String,
    pub headers: Headers,
    pub has_post_data: bool,
    /// Empty for a long body, and for one with a blob.
    pub post_data_entries: Vec<PostData>,
}

impl Request {
    pub(in crate::browser::devtools) fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// The method that it asks permission for, if it is a CORS preflight.
    pub(in crate::browser::devtools) fn preflight(&self) -> Option<&str> {
        self.header("access-control-request-method").filter(|_| self.method == "OPTIONS")
    }
}

#[derive(Debug, Deserialize)]
pub(in crate::browser::devtools) struct PostData {
    /// In base64.
    pub bytes: Option<String>,
}

#[derive(Debug, Deserialize)]
pub(in crate::browser::devtools) struct Response {
    pub status: u16,
    #[serde(default)]
    pub headers: Headers,
}

/// What the watcher says through its binding.
#[derive(Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(in crate::browser::devtools) enum Report {
    Announced {
        text: String,
    },
    /// A console message that it held back during a flood.
    Console {
        level: String,
        text: String,
        count: usize,
    },
    Omitted {
        level: String,
        count: usize,
    },
    /// The whole of an object that is about to be reported as uncaught.
    Thrown {
        text: Option<String>,
    },
    Refused {
        url: String,
    },
    Download,
    /// What a password field now holds, and what it held if one key has changed that.
    Password {
        text: String,
        before: Option<String>,
        charset: String,
    },
}
