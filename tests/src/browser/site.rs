use std::collections::HashMap;
use std::path::{Path as FilePath, PathBuf};
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, SET_COOKIE};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{Html, IntoResponse, Redirect};
use axum::routing::any;
use axum::{Json, Router};
use serde_json::json;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

/// Serves a folder from the test's own runtime, and also:
///
/// - `/after/MS`, which answers after that long
/// - `/status/CODE`
/// - `/redirect?to=URL`
/// - `/echo/CODE`, which sets a cookie, and answers with the request's headers and body as JSON
#[derive(Debug)]
pub struct Site {
    pub port: u16,
    task: JoinHandle<()>,
}

impl Site {
    pub async fn serve(folder: &FilePath) -> Self {
        let after = async |Path(ms): Path<u64>| {
            tokio::time::sleep(Duration::from_millis(ms)).await;
            Html(format!("came after {ms} ms"))
        };
        let status = async |Path(code)| (StatusCode::from_u16(code).unwrap(), Html(format!("status {code}")));
        let redirect = async |Query(query): Query<HashMap<String, String>>| Redirect::temporary(&query["to"]);
        let echo = async |Path(code), headers: HeaderMap, body: Bytes| {
            let headers: HashMap<_, _> =
                headers.iter().map(|(name, value)| (name.as_str(), value.to_str().ok())).collect();
            let echo = json!({"error": "not so", "body": String::from_utf8_lossy(&body), "headers": headers});
            let headers = [(SET_COOKIE, "session=dummy-cookie-0815; Path=/"), (CACHE_CONTROL, "no-store")];
            (StatusCode::from_u16(code).unwrap(), headers, Json(echo))
        };
        let routes = Router::new()
            .route("/echo/{code}", any(echo))
            .route("/after/{ms}", any(after))
            .route("/status/{code}", any(status))
            .route("/redirect", any(redirect))
            .fallback(file)
            .with_state(folder.to_owned());
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        Self { port, task: tokio::spawn(async { axum::serve(listener, routes).await.unwrap() }) }
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}/{path}", self.port)
    }
}

async fn file(State(folder): State<PathBuf>, uri: Uri) -> Result<impl IntoResponse, StatusCode> {
    let bytes = std::fs::read(folder.join(&uri.path()[1..])).map_err(|_| StatusCode::NOT_FOUND)?;
    let media_type = match uri.path().rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js" | "jsx") => "text/javascript; charset=utf-8",
        Some("css") => "text/css",
        Some("json") => "application/json",
        Some("png") => "image/png",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    };
    Ok(([(CONTENT_TYPE, media_type), (CACHE_CONTROL, "no-store")], bytes))
}

impl Drop for Site {
    fn drop(&mut self) {
        self.task.abort();
    }
}
