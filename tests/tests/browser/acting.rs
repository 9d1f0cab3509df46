//! Input reaches the node that was meant, or nothing at all.

use arc_core::Code;
use arc_core::tools::{Click, Fill, Hover, PressKey, Scroll, SelectOption, Snapshot, TypeText};
use arc_tests::browser::{Tab, ref_of, tree};
use arc_tests::eventually;

#[tokio::test]
async fn input_is_trusted_and_takes_any_unicode() {
    let tab = Tab::new().await;
    let page = tab
        .show(
            "<input id=field aria-label=Field value=old><button>Go</button><output id=heard></output><script>
            for (const type of ['input', 'keydown', 'click'])
              addEventListener(type, event => heard.append(`${type} ${event.isTrusted} ${event.key ?? ''};`))</script>",
        )
        .await;
    let text = "naïve 日本語 👩‍🚀 שלום \u{e007}";
    tab.ok(TypeText::new(ref_of(&page, "Field"), text)).await;
    let page = tab.ok(PressKey::new("Tab").snapshot(true)).await;
    assert!(tree(&page).contains(&format!("value \"{text}\"")), "{}", page.text);
    assert!(tree(&page).lines().any(|line| line.contains("\"Go\"") && line.ends_with("focused")));
    let page = tab.click(&page, "Go").await;
    assert!(tree(&page).contains("input true ;keydown true Tab;click true ;"), "{}", page.text);
    tab.ok(PressKey::new("Shift+Tab")).await;
    let page = tab.ok(PressKey::new("Backspace").snapshot(true)).await;
    assert!(!tree(&page).contains("value"), "{}", page.text);
}

#[tokio::test]
async fn a_target_is_reached_below_the_fold_in_a_scroller_and_past_a_sticky_bar() {
    let tab = Tab::new().await;
    let page = tab
        .show(
            "<div style='position:fixed;top:0;height:55vh;width:100%;background:red'></div>
            <div style=height:3000px></div><div aria-label=List style='height:100px;overflow:auto'>
            <div style=height:900px></div><button onclick=\"document.title='reached'\">Deep</button></div>",
        )
        .await;
    let scrolled = tab.ok(Scroll::by(0, 200).within(ref_of(&page, "scrollable")).snapshot(true)).await;
    assert!(scrolled.text.contains("[scrolled to y 200 of "), "{}", scrolled.text);
    assert_eq!(tab.click(&scrolled, "Deep").await.title, "reached");
}

#[tokio::test]
async fn a_covered_disabled_or_hidden_target_is_refused_and_the_refs_stay() {
    let tab = Tab::new().await;
    let page = tab
        .show(
            "<body onclick=\"document.title = event.target.textContent\">
            <p style=position:relative><button>Covered</button><input aria-label=Under>
            <span id=veil style='position:absolute;inset:-5px'>We use cookies</span></p>
            <button disabled>Disabled</button><button id=shy>Shy</button><button>Free</button>
            <script>setInterval(() => fetch('hide').then(answer => { shy.hidden = answer.ok }), 400)</script>",
        )
        .await;
    let covered = tab.refused(Click::new(ref_of(&page, "Covered"))).await;
    assert_eq!(covered.code(), Code::NotActionable);
    assert!(covered.message().ends_with("is covered by span#veil \"We use cookies\""), "{covered}");
    assert_eq!(tab.refused(TypeText::new(ref_of(&page, "Under"), "x")).await.code(), Code::NotActionable);
    assert!(tab.refused(Click::new(ref_of(&page, "Disabled"))).await.message().ends_with("is disabled"));
    tab.folder.write("hide", "");
    arc_tests::eventually("it hid", async || !tree(&*tab.look().await).contains("Shy")).await;
    assert_eq!(tab.refused(Click::new(ref_of(&page, "Shy"))).await.code(), Code::NotActionable);
    assert_eq!(tab.look().await.title, "page.html");
    assert_eq!(tab.click(&page, "Free").await.title, "Free");
}

#[tokio::test]
async fn an_overlay_that_appears_under_the_pointer_gets_no_click() {
    let tab = Tab::new().await;
    let page = tab
        .show(
            "<body onclick=\"document.title='clicked'\"><button onmouseover='veil.hidden=false'>Buy</button>
            <div id=veil hidden style='position:fixed;inset:0'>Subscribe</div>",
        )
        .await;
    assert_eq!(tab.refused(Click::new(ref_of(&page, "Buy"))).await.code(), Code::NotActionable);
    assert_eq!(tab.look().await.title, "page.html");
}

#[tokio::test]
async fn a_row_that_was_replaced_or_reused_is_stale() {
    let tab = Tab::new().await;
    for change in ["list.innerHTML = list.innerHTML.replace('Milk', 'Rent')", "first.textContent = 'Rent'"] {
        tab.folder.write("change", "no");
        let page = tab
            .show(&format!(
                "<ul id=list onclick=\"document.title='deleted'\"><li><span id=first>Milk</span> <button>Delete</button>
                <li>Eggs <button>Delete</button></ul><script>
                setInterval(async () => {{ if (await (await fetch('change')).text() == 'yes') {change} }}, 400)</script>"
            ))
            .await;
        let milk = ref_of(&page, "(in \"Milk\")");
        tab.folder.write("change", "yes");
        arc_tests::eventually("the row changed", async || tree(&*tab.look().await).contains("Rent")).await;
        assert_eq!(tab.refused(Click::new(milk)).await.code(), Code::StaleRef);
        assert_eq!(tab.look().await.title, "page.html");
    }
}

#[tokio::test]
async fn an_action_ends_the_refs_and_a_snapshot_does_not() {
    let tab = Tab::new().await;
    let first = tab.show("<button>Stay</button>").await;
    tab.ok(Snapshot::new().find("stay")).await;
    let second = tab.click(&first, "Stay").await;
    assert_ne!(ref_of(&first, "Stay"), ref_of(&second, "Stay"));
    assert_eq!(tab.refused(Click::new(ref_of(&first, "Stay"))).await.code(), Code::StaleRef);
    assert_eq!(tab.ok(PressKey::new("Escape")).await.snapshot, None);
    assert_eq!(tab.refused(Click::new(ref_of(&second, "Stay"))).await.code(), Code::StaleRef);
}

#[tokio::test]
async fn hovering_reveals_a_menu() {
    let tab = Tab::new().await;
    let page = tab
        .show("<style>a{display:none} .menu:hover a{display:block}</style><div class=menu>More<a href=#out>Log out</a>")
        .await;
    let page = tab.ok(Hover::new(ref_of(&page, "More"))).await;
    assert!(tab.click(&page, "Log out").await.url.ends_with("#out"));
}

const FORM: &str = "<form onchange='sent.value = new URLSearchParams(new FormData(this))'>
    <label>Name <input name=name></label><label>Notes <textarea name=notes></textarea></label>
    <label>Size <select name=size><option value=s>Small<option value=m>Medium<option value=l>Large</select></label>
    <label>Day <input name=day type=date></label><label><input name=gift type=checkbox> Gift</label>
    <label><input name=news type=checkbox checked> News</label></form><output id=sent></output>";

#[tokio::test]
async fn fill_and_select_set_every_kind_of_field() {
    let tab = Tab::new().await;
    let page = tab.show(FORM).await;
    let fields = [
        ("Name", "Ada"),
        ("Notes", "one\ntwo"),
        ("Size", "Large"),
        ("Day", "2026-03-09"),
        ("Gift", "true"),
        ("News", "false"),
    ];
    let page = tab.ok(Fill::new(fields.map(|(name, text)| (ref_of(&page, name), text))).snapshot(true)).await;
    assert!(
        tree(&page).contains("\"name=Ada&notes=one%0Atwo&size=l&day=2026-03-09&gift=on\""),
        "{}",
        page.text
    );
    let page = tab.ok(SelectOption::new(ref_of(&page, "Size"), "m").snapshot(true)).await;
    assert!(tree(&page).contains("size=m&"), "{}", page.text);
}

#[tokio::test]
async fn a_form_with_one_bad_value_is_not_filled_at_all() {
    let tab = Tab::new().await;
    let page = tab.show(FORM).await;
    for (field, text, cause) in [
        ("Size", "Huge", r#"it has "Small" "Medium" "Large""#),
        ("Day", "9 March", "takes YYYY-MM-DD"),
        ("Gift", "yes", r#"takes "true" or "false""#),
    ] {
        let fill = Fill::new([(ref_of(&page, "Name"), "Ada"), (ref_of(&page, field), text)]);
        let refusal = tab.refused(fill).await;
        assert!(refusal.code() == Code::InvalidArgument && refusal.message().ends_with(cause), "{refusal}");
    }
    assert_eq!(tab.look().await.snapshot, page.snapshot);
}

#[tokio::test]
async fn a_row_that_now_stands_for_something_else_is_stale_however_it_is_told_apart() {
    let tab = Tab::new().await;
    let row = "<li><input value=Milk><button>Delete</button>";
    for (body, change) in [
        ("<table><tr><td id=who>Ann<td><button>Delete</button></table>".into(), "who.textContent = 'Bob'"),
        (
            format!("<ul>{row}{}</ul>", row.replace("Milk", "Eggs")),
            "document.querySelector('input').value = 'Figs'",
        ),
    ] {
        let poll = format!(
            "setInterval(async () => {{ if ((await fetch('go')).ok) {{ {change}; document.title = 'changed' }} }}, 400)"
        );
        let page = tab.show(&format!("{body}<script>{poll}</script>")).await;
        tab.folder.write("go", "");
        eventually("the row changed", async || tab.look().await.title == "changed").await;
        assert_eq!(tab.refused(Click::new(ref_of(&page, "Delete"))).await.code(), Code::StaleRef, "{body}");
        std::fs::remove_file(tab.folder.join("go")).unwrap();
    }
}

#[tokio::test]
async fn a_row_that_is_reused_as_it_scrolls_into_view_is_stale() {
    let tab = Tab::new().await;
    let page = tab
        .show(
            "<ul style='height:100px;overflow:auto' onscroll=\"far.textContent='Cy'\">
            <li style=height:900px>Ann <button>Delete</button><li><b id=far>Bob</b> <button>Delete</button></ul>",
        )
        .await;
    assert_eq!(tab.refused(Click::new(ref_of(&page, "(in \"Bob\")"))).await.code(), Code::StaleRef);
}

#[tokio::test]
async fn each_item_under_a_delegated_listener_can_be_chosen() {
    let tab = Tab::new().await;
    for body in [
        "<div onclick=chose(event)><div>Paris</div><div>Rome</div><div>Oslo</div></div>",
        "<ul onmousedown=chose(event)><li>Paris<li>Rome<li>Oslo</ul>",
        "<table onclick=chose(event)><tr><td>Paris<tr><td>Rome<tr><td>Oslo</table>",
    ] {
        let page = tab
            .show(&format!("{body}<script>chose = e => document.title = e.target.textContent</script>"))
            .await;
        assert_eq!(tab.click(&page, "Oslo").await.title, "Oslo", "{body}");
    }
}

#[tokio::test]
async fn typing_presses_keys_and_says_what_did_not_take() {
    let tab = Tab::new().await;
    let page = tab
        .show(
            "<input aria-label=Digits value=9 onkeydown='return /\\d/.test(event.key)'>
            <input aria-label=Locked type=checkbox onclick='return false'>",
        )
        .await;
    let page = tab.ok(TypeText::new(ref_of(&page, "Digits"), "a1B2").snapshot(true)).await;
    assert!(page.text.contains("now holds \"12\""), "{}", page.text);
    let page = tab.ok(Fill::new([(ref_of(&page, "Digits"), "7"), (ref_of(&page, "Locked"), "true")])).await;
    assert!(page.text.matches("now holds").count() == 1 && page.text.contains("\"false\""), "{}", page.text);
}
