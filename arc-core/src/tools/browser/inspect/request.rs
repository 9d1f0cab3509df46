use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{paging, requests};
use crate::browser::{Body, Exchange, Headers, Request};
use crate::budget::cursor;
use crate::error::Result;
use crate::tools::browser::reply::overrides_note;
use crate::tools::{Call, Note, Reply, Spec, Tool, setters};

const SHOWN_URL_CHARS: usize = 1000;
/// A longer body of a request comes last, so that the answer is on the first page.
const MAX_LEADING_BODY_BYTES: usize = 4000;
const PARTS: [&str; 4] = ["request headers", "request body", "response headers", "response body"];

/// `arc_browser_inspect` `request`: what one request sent, and what came back.
///
/// Typed passwords, cookies, authorization headers and the room's secrets are masked.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct InspectRequest {
    id: u64,
    cursor: Option<String>,
}

impl InspectRequest {
    /// Reads the request with this id, as a list of requests or a failed request gives it.
    pub fn new(id: u64) -> Self {
        Self { id, cursor: None }
    }

    setters! {
        /// Goes on from a reply's `next_cursor`.
        cursor: impl Into<String>,
    }
}

/// The reply to [`InspectRequest`]. A body that needs several replies is the sum of their parts.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct InspectedRequest {
    /// Its method, address and outcome. In JSON its fields are the reply's own.
    #[serde(flatten)]
    pub request: Request,
    /// As they were sent.
    pub request_headers: Headers,
    /// Its text or, if it is binary or was dropped, a description in square brackets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_body: Option<String>,
    /// Empty if there was no answer.
    pub response_headers: Headers,
    /// As for `request_body`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response_body: Option<String>,
    /// Set when there is more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

impl Tool for InspectRequest {
    type Output = InspectedRequest;

    const SPEC: Spec = super::spec("request");

    async fn run(self, call: Call) -> Result<Reply<InspectedRequest>> {
        let key = ("request", self.id);
        // A part, an offset in it, and the fingerprint of what lies before that.
        let position = cursor::decode_optional(&key, self.cursor.as_deref())?;
        let (first, offset, before): (usize, usize, u32) =
            position.unwrap_or((0, 0, cursor::fingerprint("")));
        let tab = call.room.sessions.page(call.agent()).await?;
        let Exchange { request, request_headers, request_body, response_headers, response_body } =
            tab.request(self.id).await?;
        let staged = overrides_note(&tab);
        drop(tab);

        let bodies = [None, request_body, None, response_body];
        let is_described = bodies.each_ref().map(|body| !matches!(body, None | Some(Body::Text(_))));
        let mut texts = bodies.map(|body| body.as_ref().map(Body::to_string).unwrap_or_default());
        (texts[0], texts[2]) = (header_lines(&request_headers), header_lines(&response_headers));
        let order = if texts[1].len() > MAX_LEADING_BODY_BYTES { [0, 2, 3, 1] } else { [0, 1, 2, 3] };
        if texts.get(first).and_then(|text| text.get(..offset)).map(cursor::fingerprint) != Some(before) {
            return Err(cursor::stale("the body has changed or was dropped"));
        }

        let mut page = call.page();
        paging::reserve(&mut page, staged.as_ref());
        page.push(&requests::line(&request, "", SHOWN_URL_CHARS));
        let (mut shown, mut more) = ([const { None }; 4], None);
        for part in
            order.into_iter().skip_while(|&part| part != first).filter(|&part| !texts[part].is_empty())
        {
            let text = &texts[part];
            let start = if part == first { offset } else { 0 };
            let placed = if is_described[part] {
                page.push(&format!("{}: {text}", PARTS[part])).then_some(text.len())
            } else {
                let label = format!("{}{}:", PARTS[part], if start > 0 { ", continued" } else { "" });
                paging::place(&mut page, &label, &text[start..])
            };
            shown[part] = placed.map(|bytes| text[start..start + bytes].to_owned());
            let end = start + placed.unwrap_or(0);
            if end < text.len() {
                let next = cursor::encode(&key, &(part, end, cursor::fingerprint(&text[..end])));
                more = Some((format!("{} more bytes of the {}", text.len() - end, PARTS[part]), next));
                break;
            }
        }
        let note = more.as_ref().map(|(summary, next)| Note::more(summary, next));
        let [_, request_body, _, response_body] = shown;
        let next_cursor = more.map(|(_, next)| next);
        let data = InspectedRequest {
            request,
            request_headers,
            request_body,
            response_headers,
            response_body,
            next_cursor,
        };
        Ok(Reply::new(page.finish(), data).with_notes(staged).with_notes(note))
    }
}

fn header_lines(headers: &Headers) -> String {
    let lines = headers
        .iter()
        .flat_map(|(name, values)| values.split('\n').map(move |value| format!("{name}: {value}")));
    lines.collect::<Vec<_>>().join("\n")
}
