//! An action waits for what it started, and for nothing else.

use std::time::Duration;

use arc_core::Code;
use arc_core::tools::Wait;
use arc_tests::browser::{Tab, tree};

fn page(on_click: &str, on_load: &str) -> String {
    format!(
        "<button id=go>Go</button><p id=out></p><p id=clock></p><script>
        const done = () => {{ out.textContent = 'Finished' }};
        go.onclick = async () => {{ {on_click} }}; {on_load}</script>"
    )
}

#[tokio::test]
async fn the_reply_shows_the_end_of_what_the_click_started() {
    let tab = Tab::new().await;
    tab.publish(
        "next.html",
        "<script>fetch('/after/200').then(() => document.body.append('Finished'))</script>",
    );
    tab.folder.write("late.js", "done()");
    for work in [
        "setTimeout(done, 280)",
        "await fetch('/after/400'); done()",
        "await (await fetch('/after/200')).text(); await fetch('/after/201'); done()",
        "setTimeout(() => fetch('/after/200').then(() => requestAnimationFrame(done)), 200)",
        "const request = new XMLHttpRequest(); request.open('GET', '/after/300'); request.onload = done; request.send()",
        "await import('/redirect?to=/late.js')",
        "setTimeout(() => location = '/redirect?to=/next.html', 100)",
    ] {
        let after = tab.click(&*tab.show(&page(work, "")).await, "Go").await;
        assert!(tree(&after).contains("Finished") && after.pending.is_empty(), "{work}\n{}", after.text);
    }
}

#[tokio::test]
async fn a_transition_is_waited_for_however_slow_the_code_that_starts_it() {
    let tab = Tab::new().await;
    let on_load = "done(); out.style = 'visibility: hidden';
        const reveal = () => {
            for (const end = Date.now() + 250; Date.now() < end; );
            out.style = 'transition: visibility 0s 600ms';
        }";
    for work in [
        "reveal()",
        "setTimeout(reveal, 100)",
        "const { port1, port2 } = new MessageChannel(); port1.onmessage = reveal; port2.postMessage(0)",
    ] {
        let after = tab.click(&*tab.show(&page(work, on_load)).await, "Go").await;
        assert!(tree(&after).contains("Finished") && after.pending.is_empty(), "{work}\n{}", after.text);
    }
}

#[tokio::test]
async fn background_work_is_not_waited_for() {
    let tab = Tab::new().await;
    for background in [
        "setInterval(() => clock.textContent = Date.now(), 50)",
        "(function tick() { clock.textContent = Date.now(); setTimeout(tick, 100) })()",
        "(function draw() { clock.textContent = Date.now(); requestAnimationFrame(draw) })()",
        "setInterval(() => clock.animate({ opacity: [0, 1] }, 400), 200)",
        "setTimeout(async () => { for (;;) await fetch('/after/60000') }, 400)",
        "setTimeout(async () => { for (;;) await fetch('/after/100') }, 400)",
    ] {
        tab.show(&page("done()", background)).await;
        let before = tab.ok(Wait::new(Duration::from_millis(600))).await;
        let after = tab.click(&before, "Go").await;
        assert!(
            tree(&after).contains("Finished") && after.pending.is_empty(),
            "{background}\n{}",
            after.text
        );
    }
}

#[tokio::test]
async fn waiting_ends_with_what_is_still_pending() {
    let tab = Tab::new().await;
    let after = tab.click(&*tab.show(&page("await fetch('/after/60000')", "")).await, "Go").await;
    assert_eq!(after.pending, ["/after/60000"]);
    assert!(after.text.contains("[still pending: \"/after/60000\""), "{}", after.text);
    assert_eq!(tab.click(&after, "Go").await.pending.len(), 1);

    let after = tab.click(&*tab.show(&page("location = '/after/4500'", "")).await, "Go").await;
    assert!(after.pending[0].starts_with("the navigation to "), "{}", after.text);
    assert!(tab.ok(Wait::for_text("came after")).await.url.ends_with("/after/4500"));
}

#[tokio::test]
async fn wait_returns_when_its_text_shows_or_says_that_it_did_not() {
    let tab = Tab::new().await;
    tab.click(&*tab.show(&page("setTimeout(done, 1500)", "")).await, "Go").await;
    assert!(tree(&*tab.ok(Wait::for_text("finished")).await).contains("Finished"));
    let never = tab.refused(Wait::for_text("Never").at_most(Duration::from_millis(300))).await;
    assert_eq!(never.code(), Code::Timeout);
}

#[tokio::test]
async fn a_wait_is_not_ended_by_transparent_text_and_repeats_what_is_pending() {
    let tab = Tab::new().await;
    let page =
        tab.show("<p style=opacity:0>Saved</p><button onclick=\"fetch('/after/60000')\">Save</button>").await;
    tab.click(&page, "\"Save\"").await;
    assert_eq!(tab.ok(Wait::new(Duration::from_millis(200))).await.pending, ["/after/60000"]);
    assert_eq!(tab.refused(Wait::for_text("Saved")).await.code(), Code::Timeout);
}
