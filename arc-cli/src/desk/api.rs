//! What the page asks for, and the things that it can do. None of them widens access.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use arc_core::event::EventKind;
use arc_core::tools::RestartTarget;
use arc_core::{Access, Code, Error, Host, Room};
use axum::extract::{FromRequestParts, Path, Query, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::request::blocking;

const LOG_LINES: usize = 200;
/// How long slow work is watched for a refusal. A browser has six connections to the desk, so no
/// request may last as long as a start or a run. Their outcomes are events.
const REFUSAL_WAIT: Duration = Duration::from_secs(1);

pub(super) fn routes(host: Arc<Host>) -> Router {
    let in_room = Router::new()
        .route("/activity", get(activity))
        .route("/timeline", get(timeline))
        .route("/logs", get(logs))
        .route("/receipts", get(receipts))
        .route("/receipt", get(receipt))
        .route("/image", get(image))
        .route("/documents", get(documents))
        .route("/file", get(file))
        .route("/calls", get(calls))
        .route("/flows", get(flows))
        .route("/runs", get(runs))
        .route("/report", get(report))
        .route("/run-flow", post(run_flow))
        .route("/restart-target", post(restart_target))
        .route("/stop-target", post(stop_target))
        .route("/close-session", post(close_session))
        .route("/make-safe", post(make_safe))
        .route("/post", post(post_text));
    Router::new()
        .route("/events", get(events))
        .route("/rooms", get(rooms))
        .nest("/rooms/{room}", in_room)
        .with_state(host)
}

type Answer<T = Json<Value>> = Result<T, Refusal>;

struct Refusal(Error);

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = match self.0.code() {
            Code::NotFound | Code::NoSession => StatusCode::NOT_FOUND,
            Code::Storage | Code::Internal => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        (status, Json(self.0)).into_response()
    }
}

/// The room that the path names.
struct InRoom(Room);

impl FromRequestParts<Arc<Host>> for InRoom {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, host: &Arc<Host>) -> Result<Self, Response> {
        let Path(id) =
            Path::<String>::from_request_parts(parts, host).await.map_err(IntoResponse::into_response)?;
        host.room_by_id(&id).map(Self).map_err(|error| Refusal(error).into_response())
    }
}

/// A target, an agent, an artifact, a file or a flow.
#[derive(Deserialize)]
struct Named {
    name: String,
}

/// The browser is a listener for exactly as long as this response lasts.
async fn events(State(host): State<Arc<Host>>) -> impl IntoResponse {
    let events = stream::unfold(host.events(), async |events| {
        let data = json!(events.next().await?).to_string();
        Some((sse::Event::default().data(data), events))
    });
    // Some browsers call a stream open only once it has a first byte.
    let stream = stream::iter([sse::Event::default().comment("listening")]).chain(events);
    Sse::new(stream.map(Ok::<_, Infallible>)).keep_alive(KeepAlive::default())
}

async fn rooms(State(host): State<Arc<Host>>) -> Json<Value> {
    let home = std::env::home_dir().filter(|home| home.parent().is_some());
    let short = |path: &std::path::Path| match home.as_ref().and_then(|home| path.strip_prefix(home).ok()) {
        Some(rest) => format!("~/{}", rest.display()),
        None => path.display().to_string(),
    };
    let describe = |room: &Room| {
        let (folder, settings) = (room.workspace(), room.settings());
        json!({
            "id": room.id(),
            "name": folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy(),
            "workspace": short(folder),
            "access": settings.access,
            "stopping": room.is_stopping(),
            "reach": settings.reach,
            "share": settings.share.iter().map(|path| short(path)).collect::<Vec<_>>(),
            "auto_preview": settings.auto_preview,
            "folder": settings.folder,
            "budget": settings.budget,
        })
    };
    Json(host.rooms().iter().map(describe).collect())
}

async fn activity(InRoom(room): InRoom) -> Json<Value> {
    Json(json!({"agents": room.agents(), "sessions": room.sessions(), "targets": room.targets()}))
}

/// An artifact's message comes with its `receipt`, which is null once it has been removed.
async fn timeline(InRoom(room): InRoom) -> Json<Value> {
    let mut messages = Vec::new();
    for event in room.timeline() {
        let mut message = json!(event);
        if let EventKind::ArtifactSaved { artifact_id, .. } = &event.kind {
            match room.artifact(artifact_id).await {
                Ok(receipt) => message["receipt"] = json!(receipt),
                Err(error) if error.code() == Code::NotFound => message["receipt"] = Value::Null,
                // Its image gives the reason, and the other messages are still worth showing.
                Err(_) => {}
            }
        }
        messages.push(message);
    }
    Json(messages.into())
}

#[derive(Deserialize)]
struct Since {
    /// The `at` of a call.
    #[serde(default)]
    since: String,
}

async fn calls(InRoom(room): InRoom, Query(Since { since }): Query<Since>) -> Json<Value> {
    Json(room.calls().iter().filter(|call| call.at >= since).map(|call| json!(call)).collect())
}

async fn logs(InRoom(room): InRoom, Query(target): Query<Named>) -> Answer {
    Ok(Json(room.target_logs(&target.name, LOG_LINES)?.into()))
}

#[derive(Deserialize)]
struct Newest {
    limit: usize,
}

async fn receipts(InRoom(room): InRoom, Query(Newest { limit }): Query<Newest>) -> Answer {
    Ok(Json(json!({"newest": room.newest_artifacts(limit).await?, "total": room.artifact_count().await?})))
}

async fn receipt(InRoom(room): InRoom, Query(artifact): Query<Named>) -> Answer {
    Ok(Json(json!(room.artifact(&artifact.name).await?)))
}

async fn image(InRoom(room): InRoom, Query(artifact): Query<Named>) -> Answer<impl IntoResponse> {
    let (receipt, bytes) = room.read_artifact(&artifact.name).await?;
    Ok(([(header::CONTENT_TYPE, receipt.media_type)], bytes))
}

async fn documents(InRoom(room): InRoom) -> Answer {
    Ok(Json(room.documents().await?.into()))
}

async fn file(InRoom(room): InRoom, Query(file): Query<Named>) -> Answer {
    Ok(Json(json!(room.text_file(&file.name).await?)))
}

async fn flows(InRoom(room): InRoom) -> Answer {
    Ok(Json(json!(room.flows().await?)))
}

async fn runs(InRoom(room): InRoom, Query(flow): Query<Named>) -> Answer {
    Ok(Json(json!(room.runs(&flow.name).await?)))
}

/// A download, so that it never runs as a page of the desk's origin.
async fn report(InRoom(room): InRoom) -> Answer<impl IntoResponse> {
    let report = room.report().await?;
    let headers =
        [(header::CONTENT_TYPE, "text/html; charset=utf-8"), (header::CONTENT_DISPOSITION, "attachment")];
    Ok((headers, blocking(move || report.to_html()).await?))
}

async fn run_flow(InRoom(room): InRoom, Json(flow): Json<Named>) -> Answer<()> {
    let run = tokio::spawn(async move { room.run_flow(&flow.name).await });
    match tokio::time::timeout(REFUSAL_WAIT, run).await {
        Ok(Ok(Err(refusal))) => Err(refusal.into()),
        _ => Ok(()),
    }
}

async fn restart_target(InRoom(room): InRoom, Json(target): Json<Named>) -> Answer<()> {
    room.agent_without_budget("operator").call(RestartTarget::new(target.name).wait(REFUSAL_WAIT)).await?;
    Ok(())
}

async fn stop_target(InRoom(room): InRoom, Json(target): Json<Named>) -> Answer<()> {
    Ok(room.stop_target(&target.name).await?)
}

async fn close_session(InRoom(room): InRoom, Json(agent): Json<Named>) -> Answer<()> {
    Ok(room.close_session(&agent.name).await?)
}

async fn make_safe(InRoom(room): InRoom) -> Answer<()> {
    Ok(room.set_access(Access::Safe).await?)
}

#[derive(Deserialize)]
struct Note {
    text: String,
}

async fn post_text(InRoom(room): InRoom, Json(note): Json<Note>) -> Answer<()> {
    room.post(&note.text)?;
    Ok(())
}
