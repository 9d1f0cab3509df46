//! What went over the wire can be read, and its secrets cannot.

use arc_core::Code;
use arc_core::tools::{
    Click, Expect, Fill, InspectRequest, InspectedRequest, ListRequests, OpenPage, RegisterTarget, Reply,
    TypeText,
};
use arc_tests::browser::Tab;
use arc_tests::{Calls, eventually, free_port, static_server};
use serde_json::json;

const INSPECT: &str = "arc_browser_inspect";

/// The last request whose line has this text, once it has been answered.
async fn last(tab: &Tab, find: &str) -> Reply<InspectedRequest> {
    let mut id = None;
    eventually(&format!("{find} was answered"), async || {
        let list = tab.ok(ListRequests::new().find(find)).await;
        id = list.requests.last().filter(|request| request.status.is_some()).map(|request| request.id);
        id.is_some()
    })
    .await;
    tab.ok(InspectRequest::new(id.unwrap())).await
}

#[tokio::test]
async fn a_refused_request_is_read_even_after_its_page_has_gone() {
    let tab = Tab::new().await;
    tab.folder.write("dot.png", b"\x89PNG\r\n\x1a\n\0\0");
    tab.folder.write("odd.bin", [0, 1, 2, 255]);
    tab.show(
        r#"<img src=dot.png><button id=go>Save</button><script>fetch('odd.bin'); fetch('/redirect?to=/status/201');
        go.onclick = () => fetch('/echo/422', {method: 'POST', body: new Blob(['{"name": "Zoë @e1"}'])})</script>"#,
    )
    .await;
    let page = tab.ok(Click::new("button")).await;
    let failed = &page.failed_requests[0];
    assert!(failed.body.as_ref().unwrap().starts_with(r#"{"error":"not so""#), "{}", page.text);
    assert!(page.text.contains("not so"), "{}", page.text);

    tab.open("status/200").await;
    let read = tab.ok(InspectRequest::new(failed.id.unwrap())).await;
    assert_eq!((&*read.request.method, read.request.status), ("POST", Some(422)));
    assert_eq!(read.request_body.as_deref(), Some(r#"{"name": "Zoë @e1"}"#));
    assert_eq!(read.response_headers["content-type"], "application/json");
    assert_eq!(read.response_body.as_ref().unwrap().len() as u64, read.request.bytes);
    assert!(!read.text.contains("@e1"), "a page's text spells no ref: {}", read.text);

    assert_eq!(last(&tab, "dot.png").await.response_body.as_deref(), Some("[binary: image/png, 10 bytes]"));
    assert_eq!(
        last(&tab, "odd.bin").await.response_body.as_deref(),
        Some("[binary: application/octet-stream, 4 bytes]")
    );
    let steps = tab.ok(ListRequests::new().find("status/201")).await;
    assert_eq!(
        steps.requests.iter().map(|request| request.status).collect::<Vec<_>>(),
        [Some(307), Some(201)]
    );
    assert_eq!(tab.ok(ListRequests::new().find("FAILED")).await.requests.len(), 1);

    let unknown = tab.refused(InspectRequest::new(4711)).await;
    assert!(unknown.code() == Code::NotFound && unknown.message().contains("4711"), "{unknown}");
}

#[tokio::test]
async fn passwords_cookies_and_tokens_are_masked_however_they_are_sent() {
    const PASSWORD: &str = "Zq7 \"é&😀\\/+=Xw9";
    let tab = Tab::new().await;
    tab.show(
        r#"<form id=form action=/echo/200 method=post target=sink accept-charset=windows-1252>
        <input name=user aria-label=User><input name=pw type=password aria-label=Password><input type=password name=pin aria-label=PIN>
        </form><iframe name=sink hidden></iframe><button id=go>Send</button><script>go.onclick = async () => {
          const data = new FormData(form), json = JSON.stringify(Object.fromEntries(data)), query = new URLSearchParams(data);
          const escaped = json.replace(/[^ -~]/g, (c) => '\\u' + c.charCodeAt().toString(16).padStart(4, 0));
          const headers = {authorization: 'Bearer dummy-token-4711', 'x-api-key': 'dummy-key-4712'};
          for (const body of [json, escaped, data, query, new URLSearchParams({json}), new URLSearchParams({next: '/?' + query})])
            await fetch('/echo/401?' + query, {method: 'POST', headers, body});
          console.error('sent', json);
          form.submit();
          go.after('Sent');
        }</script>"#,
    )
    .await;
    tab.ok(Fill::new([(r#"textbox "User""#, "ada"), (r#"textbox "Password""#, PASSWORD)])).await;
    tab.ok(TypeText::new(r#"textbox "PIN""#, "xk3j")).await;
    let mut replies =
        vec![json!(tab.ok(Click::new("button")).await), json!(tab.ok(Expect::new().text("Sent")).await)];
    assert!(
        last(&tab, "echo/200")
            .await
            .request_body
            .as_ref()
            .unwrap()
            .starts_with("user=ada&pw=[masked]&pin=[masked]")
    );

    let list = tab.ok(ListRequests::new().find("echo")).await;
    assert_eq!(list.requests.len(), 7, "{}", list.text);
    for request in &list.requests {
        let read = tab.ok(InspectRequest::new(request.id)).await;
        assert!(read.request_body.as_ref().unwrap().contains("ada"), "{}", read.text);
        replies.push(json!(read));
    }
    let second = tab.ok(InspectRequest::new(list.requests[1].id)).await;
    assert_eq!(second.request_headers["cookie"], "session=[masked]");
    assert_eq!(second.request_headers["authorization"], "Bearer [masked]");
    assert_eq!(second.response_headers["set-cookie"], "session=[masked]; Path=/");
    replies.extend([json!(list), json!(tab.agent.ok(INSPECT, json!({"what": "console"})).await)]);
    for reply in replies.iter().map(ToString::to_string) {
        for secret in ["Zq7", "Xw9", "xk3j", "dummy-"] {
            assert!(!reply.contains(secret), "{secret} shows in {reply}");
        }
    }
}

#[tokio::test]
async fn long_bodies_are_paged_and_what_is_dropped_is_said() {
    let tab = Tab::new().await;
    let long: String = (0..4000)
        .map(|row| format!("{row}: 梨 @e{row}{}", if row % 900 == 0 { "\r\n" } else { " " }))
        .collect();
    tab.folder.write("long.json", &long);
    tab.folder.write("huge.json", "7".repeat(9 << 20));
    tab.show(
        "<button id=go>Flood</button><script>
        Promise.all(['long.json', 'huge.json'].map((url) => fetch(url).then((it) => it.text()))).then(() => go.after('Loaded'));
        go.onclick = async () => {
          for (let n = 0; n < 70; n++) await fetch('/echo/200', {method: 'POST', body: 'x'.repeat(250000)}).then((it) => it.text());
          go.after('Flooded');
        }</script>",
    )
    .await;
    let wait = async |text| {
        tab.agent.ok("arc_browser_act", json!({"action": "expect", "text": text, "seconds": 60})).await
    };
    wait("Loaded").await;
    let id = last(&tab, "long.json").await.request.id;
    let pages = tab.agent.pages(INSPECT, json!({"what": "request", "id": id})).await;
    assert!(pages.len() > 2);
    assert_eq!(
        pages.iter().map(|page| page.data["response_body"].as_str().unwrap()).collect::<String>(),
        long
    );
    assert!(last(&tab, "huge.json").await.text.contains("[dropped: 9437184 bytes"));

    tab.ok(Click::new("button")).await;
    wait("Flooded").await;
    let list = tab.ok(ListRequests::new()).await;
    assert_eq!((list.dropped + list.requests.len() as u64, list.requests[0].id), (73, list.dropped + 1));
    assert!(list.dropped > 3 && list.text.contains("were dropped"), "{}", list.text);
    let long_post = tab.ok(InspectRequest::new(73)).await;
    assert!(long_post.response_body.is_some() && long_post.request_body.is_none(), "the answer comes first");
    assert!(tab.refused(InspectRequest::new(id)).await.message().contains("was dropped"));
}

#[tokio::test]
async fn a_password_that_a_form_puts_into_its_url_stays_out_of_the_servers_log() {
    let (tab, port) = (Tab::new().await, free_port());
    tab.folder.write(
        "index.html",
        "<form action=missing><input type=password name=pw aria-label=Password><button>Go</button>",
    );
    let site = tab.ok(RegisterTarget::new("site", tab.folder.path(), static_server(port), port)).await;
    tab.ok(OpenPage::new(&site.url)).await;
    tab.ok(TypeText::new("textbox", "Zq7 & Xw9")).await;
    let page = tab.ok(Click::new("button")).await;
    assert!(
        page.url.ends_with("/missing?pw=[masked]") && !json!(page).to_string().contains("Zq7"),
        "{}",
        page.text
    );
    tab.ok(OpenPage::new(&site.url)).await;
    tab.ok(TypeText::new("textbox", "Password")).await;
    tab.ok(Click::new("button")).await;
    let page = tab.ok(OpenPage::new(&site.url)).await;
    assert!(page.text.contains(r#"textbox "Password""#), "a weak password hides no label: {}", page.text);
    eventually("the server had logged the request", async || {
        let logs = tab.agent.ok("arc_preview_target", json!({"action": "logs", "name": "site"})).await;
        logs.text.contains("GET /missing?pw=[masked] HTTP")
    })
    .await;
}

/// The layers that a password goes through on its way to a server and back.
const ENCODERS: [fn(&str) -> String; 4] = [
    |text| json!(text).to_string(),
    |text| {
        let escaped =
            |unit: u16| if unit < 128 { char::from(unit as u8).into() } else { format!("\\u{unit:04x}") };
        json!(text).to_string().encode_utf16().map(escaped).collect::<Vec<String>>().concat()
    },
    |text| format!("pw={}", url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>()),
    |text| format!("name=\"pw\"\r\n\r\n{text}\r\n--"),
];

proptest::proptest! {
    #[test]
    fn any_password_is_masked_under_any_two_encodings(middle in "([ -~]|[é😀梨\\\\\"%&+ ]|%2[25]|&amp;){2,12}") {
        let (masker, password) = (arc_core::preview::Masker::new(), format!("Zq7{middle}Xw9"));
        masker.add_secret(&password);
        for (inner, outer) in ENCODERS.iter().flat_map(|inner| ENCODERS.iter().map(move |outer| (inner, outer))) {
            let sent = outer(&inner(&password));
            let masked = masker.mask(&sent);
            proptest::prop_assert!(!masked.contains("Zq7") && !masked.contains("Xw9"), "{sent} gave {masked}");
        }
    }
}
