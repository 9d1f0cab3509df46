//! Dialogs, popups and going back.

use std::time::Duration;

use arc_core::Code;
use arc_core::tools::{AnswerDialog, GoBack, PressKey, Screenshot, Wait};
use arc_tests::browser::{Tab, tree};

#[tokio::test]
async fn a_dialog_is_reported_and_answered() {
    let tab = Tab::new().await;
    let page = tab
        .show("<button onclick=\"document.title = confirm('Sure?') + prompt('Name?')\">Ask</button>")
        .await;
    let asked = tab.click(&page, "Ask").await;
    let dialog = asked.dialog.as_ref().unwrap();
    assert_eq!((&*dialog.kind, &*dialog.message), ("confirm", "Sure?"));
    assert_eq!(tab.refused(PressKey::new("Enter")).await.code(), Code::DialogOpen);
    assert_eq!(tab.refused(Screenshot::new("The dialog")).await.code(), Code::DialogOpen);
    assert!(tab.look().await.dialog.is_some());
    assert_eq!(tab.ok(AnswerDialog::dismiss()).await.dialog.as_ref().unwrap().kind, "prompt");
    assert_eq!(tab.ok(AnswerDialog::accept().text("Ada")).await.title, "falseAda");
    assert_eq!(tab.refused(AnswerDialog::accept()).await.code(), Code::InvalidArgument);
}

#[tokio::test]
async fn a_dialog_at_load_or_a_late_one_hangs_nothing() {
    let tab = Tab::new().await;
    let page = tab.show("<script>alert('Early'); setTimeout(() => alert('Late'), 1500)</script>Loaded").await;
    assert_eq!(page.dialog.as_ref().unwrap().message, "Early");
    tab.ok(AnswerDialog::accept()).await;
    assert_eq!(tab.ok(Wait::new(Duration::from_secs(5))).await.dialog.as_ref().unwrap().message, "Late");
    assert_eq!(tree(&*tab.show("Another page").await), "\"Another page\"");
}

#[tokio::test]
async fn a_page_that_asks_before_it_is_left_can_be_kept_or_left() {
    let tab = Tab::new().await;
    let page = tab
        .show("<a href=/after/0>Leave</a><script>onbeforeunload = event => event.preventDefault()</script>")
        .await;
    assert_eq!(tab.click(&page, "Leave").await.dialog.as_ref().unwrap().kind, "beforeunload");
    let kept = tab.ok(AnswerDialog::dismiss()).await;
    tab.click(&kept, "Leave").await;
    assert!(tab.ok(AnswerDialog::accept()).await.url.ends_with("/after/0"));
}

#[tokio::test]
async fn a_new_tab_is_followed_and_back_returns() {
    let tab = Tab::new().await;
    tab.publish(
        "other.html",
        "<button onclick=\"opener.document.title='told';window.close()\">Done</button>",
    );
    let mut page = tab
        .show(
            "<a href=other.html>Here</a> <a href=other.html target=_blank>Blank</a>
            <button onclick=\"window.open('other.html', '', 'width=300,height=200')\">Popup</button>",
        )
        .await;
    assert_eq!(tab.refused(GoBack::new()).await.code(), Code::NavigationFailed);
    for way in ["Here", "Blank", "Popup"] {
        assert_eq!(tab.click(&page, way).await.title, "other.html", "{way}");
        page = tab.ok(GoBack::new()).await;
        assert_eq!(page.title, "page.html", "{way}");
    }
    let popup = tab.click(&page, "Popup").await;
    assert_eq!(tab.click(&popup, "Done").await.title, "told");
}
