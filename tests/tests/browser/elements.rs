//! One element's box, clipping, contrast and styles.

use arc_core::tools::{Click, InspectElement};
use arc_tests::Calls;
use arc_tests::browser::{Site, Tab, ref_of};
use serde_json::json;

#[tokio::test]
async fn a_box_and_the_share_that_is_clipped() {
    let tab = Tab::new().await;
    tab.publish("inner.html", "<button style='position: absolute; left: 60px; top: 5px; width: 80px'>Framed</button><style>html { overflow: hidden }</style>");
    let other = Site::serve(tab.folder.path()).await;
    let page = tab
        .show(&format!(
            "<style>body {{ margin: 0 }} button {{ display: block; width: 100px; height: 30px }}</style>
            <div class=card style='width: 50px; margin: 10px 20px; overflow: hidden'><button>Half</button></div>
            <div style='height: 40px; overflow: auto'><button style='margin-top: 90px'>Scrolled</button></div>
            <button style='position: fixed; top: 300px; right: -75px'>Edge</button>
            <button style='margin-left: -10px'>Left</button>
            <button style='clip-path: inset(0 40% 0 0)'>Shaped</button>
            <div style='width: 9px; overflow: hidden'><button style='position: fixed; top: 400px'>Free</button></div>
            <div style='width: 5ch; font: 20px monospace; overflow: hidden'>0123456789</div>
            <iframe src={} style='position: absolute; left: 300px; top: 200px; width: 100px; border: 0'></iframe>
            <button style='margin-top: 2000px'>Below</button>",
            other.url("inner.html")
        ))
        .await;

    let half =
        tab.agent.ok("arc_browser_inspect", json!({"what": "element", "on": r#"button "Half""#})).await;
    assert_eq!(half.data["box"], json!({"x": 20, "y": 10, "width": 100, "height": 30}));
    assert!(
        half.text.starts_with("button [20,10 100x30], 50% visible, cut off by div.card\n"),
        "{}",
        half.text
    );
    for (name, visible, in_viewport) in [
        ("Scrolled", 1.0, 0.0),
        ("Edge", 0.25, 0.25),
        ("Left", 0.9, 0.9),
        ("Shaped", 0.6, 0.6),
        ("Free", 1.0, 1.0),
        ("0123456789", 0.5, 0.5),
        ("Framed", 0.5, 0.5),
        ("Below", 1.0, 0.0),
    ] {
        let element = tab.ok(InspectElement::new(format!("{name:?}"))).await;
        assert_eq!(
            (element.visible, element.in_viewport),
            (visible, in_viewport),
            "{name}: {}",
            element.text
        );
    }
    let framed = tab.ok(InspectElement::new(r#"button "Framed""#)).await.bounds;
    assert_eq!((framed.x, framed.y), (360, 205));
    tab.ok(Click::new(ref_of(&page, "Left"))).await;
}

#[tokio::test]
async fn contrast_is_against_what_is_really_behind_the_text() {
    let tab = Tab::new().await;
    let grey = "data:image/svg+xml,%3Csvg xmlns=%22http://www.w3.org/2000/svg%22%3E%3Crect width=%22100%25%22 height=%22100%25%22 fill=%22%23767676%22/%3E%3C/svg%3E";
    tab.show(&format!(
        "<style>div {{ position: relative; height: 40px }} .under {{ position: absolute; inset: 0; z-index: -1 }}</style>
        <p style='color: #767676'>Plain</p>
        <div style='background: #000'><p style='background: rgb(255 255 255 / 50%); color: #fff'>Veiled</p></div>
        <p style='opacity: 0.5'>Faded</p>
        <div><div class=under style='background: #000'></div><p style='color: #fff'>Sibling</p></div>
        <p style='background: oklch(0 0 0); color: color(srgb 1 1 1)'>Modern</p>
        <button style='color: #000; background: #fff'>Two <b style='color: #767676'>tones</b></button>
        <input aria-label=Field value=Ada style='color: #fff; background: #fff'>
        <img alt=Photo src='{grey}' width=40 height=40>
        <p style='margin-top: 2000px; padding: 20px; background: url(\"{grey}\"); color: #fff'>Pictured</p>
        <h2 style='background: linear-gradient(90deg, #000 50%, #fff); color: #fff'>Shaded</h2>"
    ))
    .await;
    for (name, contrast) in [
        ("Plain", Some(4.54)),
        ("Veiled", Some(3.97)),
        ("Faded", Some(3.97)),
        ("Sibling", Some(21.0)),
        ("Modern", Some(21.0)),
        ("Two tones", Some(4.54)),
        ("Field", Some(1.0)),
        ("Photo", None),
        ("Pictured", Some(4.54)),
        ("Shaded", Some(21.0)),
    ] {
        let element = tab.ok(InspectElement::new(format!("{name:?}"))).await;
        assert_eq!(element.contrast, contrast, "{name}: {}", element.text);
    }
    let plain = tab.ok(InspectElement::new(r#""Plain""#)).await;
    assert_eq!(plain.in_viewport, 1.0, "what was scrolled to see the pixels is scrolled back");
}

#[tokio::test]
async fn styles_are_the_usual_ones_or_those_that_are_asked_for() {
    let tab = Tab::new().await;
    tab.show(
        "<button style='--accent: teal; color: var(--accent); font-size: 1.5rem; display: flex; gap: 4px;
            border: 0; border-bottom: 2px solid'>Save</button>",
    )
    .await;
    let usual = tab.ok(InspectElement::new("button")).await;
    for (name, value) in [
        ("color", "rgb(0, 128, 128)"),
        ("font-size", "24px"),
        ("gap", "4px"),
        ("border-bottom", "2px solid rgb(0, 128, 128)"),
    ] {
        assert_eq!(usual.styles[name], value);
        assert!(usual.text.contains(&format!("\n{name}: {value}")), "{}", usual.text);
    }
    assert!(!usual.styles.contains_key("transform"), "{}", usual.text);
    let asked = tab.ok(InspectElement::new("button").styles(["--accent", "--unset", "transform"])).await;
    assert!(asked.text.ends_with("\n--accent: teal\n--unset: (no value)\ntransform: none"), "{}", asked.text);
}
