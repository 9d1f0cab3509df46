//! What went wrong in the page, and in its server, comes with the reply.

use std::process::Command;

use arc_core::Code;
use arc_core::tools::{OpenPage, RegisterTarget};
use arc_tests::browser::{Tab, tree};
use arc_tests::{free_port, succeed};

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
    failed POST /status/404 404 ×3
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
