//! What the desk says of a sealed room, and that its pages run in the operator's browser only on a click.

use arc_tests::{Calls, Folder, free_port, listening, static_server};
use serde_json::json;

use crate::chromium::Chromium;
use crate::served::Served;

#[tokio::test]
async fn a_seal_is_described_and_its_pages_wait_for_a_click() {
    let served = Served::new(Folder::with(&[("app.html", "<h1>The app</h1>")]));
    let (port, sdk) = (free_port(), Folder::with(&[("<b>sdk/a.txt", "")]));
    served.cli.text(&["room", "set", "--access", "sealed", "--auto-preview", "on"]);
    let browser = Chromium::at(&served).await;
    browser.shows("#access", "Sealed").await;
    browser.shows("#seal", "Reaches no port").await;

    let (database, shared) = (free_port().to_string(), sdk.join("<b>sdk"));
    served.cli.text(&["room", "set", "--reach", &database, "--share", shared.to_str().unwrap()]);
    browser.shows("#seal", &format!("Reaches port {database} outside")).await;
    browser.click_at(&browser.point_at("#seal summary").await, 1).await;
    browser.shows("#seal li", "/<b>sdk").await;

    let target = json!({
        "action": "register", "name": "site", "cwd": served.folder.path(), "argv": static_server(port), "port": port,
    });
    served.cli.ok("arc_preview_target", target).await;
    served.ui(json!({"verb": "open_preview", "url": format!("http://127.0.0.1:{port}/app.html")})).await;
    browser.shows(".offer", "your browser, which is not sealed").await;
    assert!(!served.cli.text(&["preview", "logs", "site"]).contains("app.html"));
    browser.click("Open").await;
    browser.enter_preview().await;
    browser.shows("h1", "The app").await;
    browser.enter_parent_frame().await.unwrap();

    browser.refresh().await.unwrap();
    browser.shows("#pane", "The page is not loaded").await;
    browser.click("Load the page").await;
    browser.shows("iframe", "").await;

    browser.click("Back to Safe").await;
    browser.shows("#access", "Safe").await;
    assert!(!listening(port));
    assert_eq!(browser.count("#seal").await, 0);
}
