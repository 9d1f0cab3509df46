//! The HTML, Markdown and JUnit files.

use std::fs;

use arc_core::flow;
use arc_core::tools::*;
use arc_tests::Folder;
use arc_tests::browser::{Tab, tree};
use serde_json::json;

use crate::support::*;

/// Would end an attribute, an element, a CDATA section and a code fence, and is no character of XML.
const MARKUP: &str = "\"'></pre>]]><h1>Loud</h1> ``` [a](b) & \u{1}";

#[tokio::test]
async fn a_reviewer_sees_verdicts_and_changes_and_a_pages_text_stays_text() {
    let tab = Tab::new().await;
    let page = |colour: &str| {
        let script = format!(
            "document.title = {0}; console.error({0})",
            json!(MARKUP).to_string().replace('<', "\\x3c")
        );
        tab.publish(
            "page.html",
            &format!("<p style='height: 50px; background: {colour}'></p><script>{script}</script>"),
        )
    };
    let open = |name: &str| SaveFlow::new(name).then(OpenPage::new(page("teal")).width(400).height(200));
    tab.ok(open("broken")
        .then(Expect::new().text(MARKUP).at_most(std::time::Duration::from_millis(200)))
        .then(GoBack::new()))
        .await;
    tab.ok(open("colours").then(Screenshot::new(MARKUP))).await;
    tab.ok(RunFlow::new("colours")).await;
    page("orange");
    let runs = tab.ok(RunFlow::all()).await;
    tab.ok(open("idle")).await;
    tab.ok(PutArtifact::new(sample("plain.gif"), MARKUP).description(MARKUP)).await;
    fs::write(put(&tab.agent, png(0)).await.path, png(1)).unwrap();

    let out = Folder::empty();
    out.write("junit.xml", flow::junit(Ok(&runs.runs)));
    let cases = junit(&out.join("junit.xml"));
    assert_eq!(
        (&cases[0]["name"], &cases[1]["name"], &cases[1]["failure"]),
        (&json!("broken"), &json!("colours"), &json!(null))
    );
    assert!(cases[0]["failure"].as_str().unwrap().contains("</pre>]]><h1>Loud</h1>"));

    let operation = json!({"op": "report", "room_id": tab.room.id(), "html": tab.folder.join("report.html"), "markdown": out.path()});
    assert_eq!(tab.host.operate(operation).await.text(), "3 flows: 1 failed, 1 passed, 2 stale, 1 never run");

    let markdown = fs::read_to_string(out.join("report.md")).unwrap();
    let fenced = markdown.split("````").skip(1).step_by(2);
    assert!(
        markdown.contains("Loud")
            && fenced.map(|code| code.matches("Loud").count()).sum::<usize>()
                == markdown.matches("Loud").count(),
        "{markdown}"
    );
    let linked = markdown
        .split("\n")
        .flat_map(|line| line.split("![").skip(1))
        .map(|link| link.split(['(', ')']).nth(1).unwrap());
    assert_eq!(linked.filter(|name| out.join(name).is_file()).count(), 4, "{markdown}");
    assert!(
        markdown.contains("| Before | After |") && markdown.contains("19200 pixels changed in 1 region"),
        "{markdown}"
    );

    let report = tab.open("report.html").await;
    let shown = tree(&report);
    assert!(
        report.console.is_empty() && report.failed_requests.is_empty() && report.blocked.is_empty(),
        "{}",
        report.text
    );
    assert!(!shown.contains("heading \"Loud\""), "{shown}");
    for part in [
        "failed at step 2 of 3",
        "1 step not reached",
        "19200 pixels changed",
        "never run",
        "is changed",
        "Supplied by the agent",
    ] {
        assert!(shown.contains(part), "{part} is not in {shown}");
    }
    // The slider shows the earlier image at one end, and the later one at the other.
    for (value, colour) in [("100", [0, 128, 128]), ("0", [255, 165, 0])] {
        tab.ok(TypeText::new("slider", value)).await;
        let shot = tab.ok(Screenshot::new("The report").full_page(true)).await;
        let picture = image::load_from_memory(&shot.read().unwrap()).unwrap().to_rgb8();
        let count = |colour| picture.pixels().filter(|pixel| pixel.0 == colour).count();
        // The failed run's screenshot has an orange bar too.
        assert!(count(colour) > if value == "0" { 36_000 } else { 18_000 }, "{value}: {}", count(colour));
        assert!(count([230, 0, 126]) > 1000, "the region is marked");
    }
}
