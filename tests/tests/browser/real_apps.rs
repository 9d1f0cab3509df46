//! Frameworks, driven as an agent would.

use std::time::Duration;

use arc_core::Host;
use arc_core::tools::{Fill, Hover, PressKey, RegisterTarget, Snapshot, TypeText, Wait};
use arc_tests::browser::{Tab, apps, ref_of, tree};
use arc_tests::{free_port, tokens};

async fn tab() -> Tab {
    Tab::on(Host::builder(), apps::folder()).await
}

#[tokio::test]
async fn todomvc_in_react_vue_and_plain_javascript() {
    let tab = tab().await;
    for app in apps::TODOMVC {
        let mut page = tab.load(&tab.site.url(app)).await;
        for item in ["Buy milk", "牛乳 🥛", "Pay rent"] {
            tab.ok(TypeText::new(ref_of(&page, "What needs to be done?"), item)).await;
            page = tab.ok(PressKey::new("Enter").snapshot(true)).await;
        }
        page = tab.click(&page, "unchecked (in \"牛乳 🥛\")").await;
        assert!(tree(&page).contains(" checked focused (in \"牛乳 🥛\")"), "{}", page.text);
        page = tab.ok(Hover::new(ref_of(&page, "(in \"Buy milk\")"))).await;
        let delete = tree(&page).lines().find(|line| line.contains("button") && line.contains("Buy milk"));
        page = tab.click(&page, delete.unwrap_or_else(|| panic!("{}", page.text))).await;
        assert!(!page.text.contains("Buy milk") && page.text.contains("1 item left"), "{}", page.text);
    }
}

#[tokio::test]
async fn web_components() {
    let tab = tab().await;
    let page = tab.load(&tab.site.url(apps::SHOELACE)).await;
    let fields = [(ref_of(&page, "textbox \"Title\""), "Atlas"), (ref_of(&page, "Rare"), "true")];
    let mut page = tab.ok(Fill::new(fields).snapshot(true)).await;
    for control in ["combobox \"Shelf\"", "option \"Poems\"", "button \"Lend\""] {
        page = tab.click(&page, control).await;
    }
    assert!(
        page.text.contains("Atlas from poems, rare: true") && !page.text.contains("Remarks"),
        "{}",
        page.text
    );
}

#[tokio::test]
async fn a_modal_that_fades_in_and_out() {
    let tab = tab().await;
    let page = tab.click(&*tab.load(&tab.site.url(apps::BOOTSTRAP)).await, "radio \"Hard\"").await;
    let page = tab.click(&page, "Lend").await;
    assert!(page.text.contains("Lend it for real?") && !page.text.contains("Remind me"), "{}", page.text);
    let page = tab.click(&page, "Close").await;
    assert!(
        tree(&page).lines().any(|line| line.contains("Hard") && line.contains(" checked")),
        "{}",
        page.text
    );
    assert!(tab.click(&page, "Shelves").await.text.contains("link \"Maps\""));
}

#[tokio::test]
async fn one_method_is_found_on_a_very_long_page() {
    let tab = tab().await;
    assert!(tab.load(&tab.site.url(apps::VEC)).await.next_cursor.is_some());
    let found = tab.ok(Snapshot::new().find("retain_mut")).await;
    assert!(tokens(&found.text) < 1000, "{}", found.text);
    assert!(tab.click(&found, "link \"retain_mut\"").await.url.ends_with("#method.retain_mut"));
}

#[tokio::test]
async fn vite_with_its_hot_reload_socket() {
    let (tab, port) = (Tab::on(Host::builder(), apps::vite_react()).await, free_port());
    let argv = ["npm", "run", "dev", "--", "--port", &port.to_string()];
    let target = RegisterTarget::new("app", tab.folder.path(), argv, port).timeout(Duration::from_secs(60));
    tab.load(&tab.ok(target).await.url).await;
    let page = tab.click(&*tab.ok(Wait::for_text("count is 0")).await, "count is 0").await;
    assert!(page.text.contains("count is 1") && page.pending.is_empty(), "{}", page.text);
    let source = std::fs::read_to_string(tab.folder.join("src/App.jsx")).unwrap();
    tab.folder.write("src/App.jsx", source.replace("count is", "the total is"));
    tab.ok(Wait::for_text("the total is 1")).await;
}
