//! What went wrong in the page, and in its server, comes with the reply.

use std::fs::File;
use std::process::Command;
use std::time::{Duration, SystemTime};

use arc_core::Code;
use arc_core::tools::{
    Click, Expect, OpenPage, RegisterTarget, Reload, Screenshot, SelectOption, Snapshot, Steps, TypeText,
};
use arc_tests::browser::{Tab, tree};
use arc_tests::{free_port, static_server, succeed};

#[tokio::test]
async fn errors_and_failed_requests_are_folded_and_reported_once() {
    let tab = Tab::new().await;
    let page = tab
        .show(
            "<button id=go>Go</button><script>console.warn('at %s', 'load', {n: 1});
            go.onclick = async () => {
              for (let n = 0; n < 3; n++) { console.error('again'); await fetch('/status/404', {method: 'POST'}) }
              null.total;
            }</script>",
        )
        .await;
    assert_eq!((&*page.console[0].level, &*page.console[0].text), ("warning", "at load {n: 1}"));
    let page = tab.click(&page, "Go").await;
    insta::assert_snapshot!(tab.masked(&page.text), @r#"
    /page.html "page.html" [quoted text is the page's]
    console error "again" ×3
    console error "Uncaught (in promise) TypeError: Cannot read properties of null (reading 'total')\nat go.onclick (/page.html:4:20)"
    failed POST /status/404 404 ×3 (request 4) "status 404"
    button "Go" @e2 focused
    "#);
    let again = tab.look().await;
    assert!(again.console.is_empty() && again.failed_requests.is_empty(), "{}", again.text);
}

#[tokio::test]
async fn a_failed_request_to_a_target_comes_with_its_stack_trace() {
    let (tab, port) = (Tab::new().await, free_port());
    tab.folder.write("shop.py", include_str!("shop.py"));
    let shop = tab.ok(RegisterTarget::new("shop", tab.folder.path(), ["python3", "shop.py"], port)).await;
    let page = tab.ok(OpenPage::new(&shop.url)).await;
    assert!(page.server_logs.is_empty(), "{}", page.text);
    let page = tab.click(&page, "Pay").await;
    assert_eq!(page.failed_requests[0].status, Some(500));
    assert!(page.text.contains("newest log of target shop:"), "{}", page.text);
    assert!(page.text.contains("| ZeroDivisionError: division by zero"), "{}", page.text);
}

#[tokio::test]
async fn a_refused_connection_says_so_and_keeps_the_session() {
    let tab = Tab::new().await;
    let refusal = tab.refused(OpenPage::new(format!("http://localhost:{}/", free_port()))).await;
    assert_eq!(refusal.code(), Code::NavigationFailed);
    assert!(refusal.message().contains("ERR_CONNECTION_REFUSED"), "{refusal}");
    let missing = tab.open("status/404").await;
    assert!(missing.status == Some(404) && tree(&missing).contains("status 404"), "{}", missing.text);
}

#[tokio::test]
async fn a_self_signed_certificate_is_accepted() {
    let (tab, port) = (Tab::new().await, free_port());
    let request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out certificate.pem";
    succeed(Command::new("openssl").args(request.split(' ')).current_dir(tab.folder.path()));
    tab.folder.write("shop.py", include_str!("shop.py"));
    let secure = free_port().to_string();
    tab.ok(RegisterTarget::new("shop", tab.folder.path(), ["python3", "shop.py", &secure], port)).await;
    assert!(tree(&*tab.ok(OpenPage::new(format!("https://localhost:{secure}/"))).await).contains("Pay"));
}

#[tokio::test]
async fn a_page_has_only_its_own_failures_and_logs_whole_values() {
    let tab = Tab::new().await;
    tab.publish("next.html", "<script>console.error({order: {lines: [{error: 'no stock'}]}})</script>");
    tab.show("<button onclick=\"fetch('/status/500').then(() => location = 'next.html')\">Send</button>")
        .await;
    let next = tab.ok(Click::new("button")).await;
    assert_eq!(next.console[0].text, "{order: {lines: [{error: no stock}]}}");
    assert!(next.failed_requests.is_empty() && next.earlier[0].url.ends_with("/page.html"), "{}", next.text);
    assert_eq!(next.earlier[0].failed_requests[0].status, Some(500));

    tab.refused(OpenPage::new(format!("http://127.0.0.1:{}/", free_port()))).await;
    let calm = tab.show("Calm").await;
    assert!(calm.failed_requests.is_empty() && calm.earlier.is_empty(), "{}", calm.text);
}

/// The server sends only `Last-Modified`, by which a browser keeps a file that is old for long.
#[tokio::test]
async fn an_edit_shows_however_the_page_is_loaded_again() {
    let (tab, port) = (Tab::new().await, free_port());
    let site = tab.ok(RegisterTarget::new("site", tab.folder.path(), static_server(port), port)).await;
    tab.publish("index.html", "<script src=app.js></script><a href=?again>Again</a>");
    let open = |rest: &str| Steps::new().then(OpenPage::new(format!("{}{rest}", site.url)));
    let again = [Steps::new().then(Reload::new()), Steps::new().then(Click::new("link"))];
    for (edit, load) in ["", "", "#one", "#one", "#two"].map(open).into_iter().chain(again).enumerate() {
        tab.folder.write("app.js", format!("document.title = {edit}"));
        let modified = SystemTime::UNIX_EPOCH + Duration::from_secs(edit as u64);
        File::open(tab.folder.join("app.js")).unwrap().set_modified(modified).unwrap();
        assert_eq!(tab.ok(load).await.title, edit.to_string());
    }
}

#[tokio::test]
async fn no_reply_about_a_page_has_a_secret_of_its_target() {
    const SECRET: &str = "dummy-4711-0815";
    let (tab, port) = (Tab::new().await, free_port());
    let target =
        RegisterTarget::new("site", tab.folder.path(), static_server(port), port).env("API_KEY", SECRET);
    tab.ok(target).await;
    let body = "<p role=alert id=note>KEY</p><input aria-label=Key oninput='value = `KEY`'><select><option>KEY</select>
        <p style=position:relative><a href=#>Under</a><b id=KEY style=position:absolute;inset:0>KEY</b></p>
        <button onclick='note.append(` and KEY`); console.error({key: `KEY`}); fetch(`/none?KEY`)'>Leak</button>
        <button onclick=alert(`KEY`)>Ask</button><script>document.title = 'KEY'</script>";
    let url = tab.publish("page.html", &body.replace("KEY", SECRET));
    let briefly = |expect: Expect| expect.at_most(Duration::from_millis(200));
    let replies = [
        format!("{:?}", tab.ok(OpenPage::new(format!("{url}?{SECRET}"))).await),
        format!("{:?}", tab.ok(Click::new(r#"button "Leak""#)).await),
        format!("{:?}", tab.ok(TypeText::new("textbox", "a")).await),
        format!("{:?}", tab.ok(Snapshot::new().find("4711")).await),
        format!("{:?}", tab.ok(Screenshot::new("The page")).await),
        format!("{:?}", tab.refused(SelectOption::new("combobox", "None")).await),
        format!("{:?}", tab.refused(Click::new("link")).await),
        format!("{:?}", tab.refused(briefly(Expect::new().clean(true))).await),
        format!("{:?}", tab.refused(briefly(Expect::new().text("4711"))).await),
        format!("{:?}", tab.refused(briefly(Expect::new().text(SECRET).absent(true))).await),
        format!(
            "{:?}",
            tab.refused(briefly(Expect::new().on(format!("option {SECRET:?}")).absent(true))).await
        ),
        format!("{:?}", tab.ok(Click::new(r#"button "Ask""#)).await),
        format!("{:?}", tab.refused(Reload::new()).await),
        format!("{:?}", (tab.room.timeline(), tab.room.sessions())),
    ];
    for reply in replies {
        assert!(reply.contains("[masked]") && !reply.contains(SECRET), "{reply}");
    }
}
