//! Fields that are built from several parts, and keys.

use arc_core::Code;
use arc_core::tools::{Click, Expect, Fill, GoBack, GoForward, PressKey, Reload, SelectOption, TypeText};
use arc_tests::browser::Tab;

#[tokio::test]
async fn a_slider_takes_a_value_whatever_draws_it() {
    let tab = Tab::new().await;
    for body in [
        "<input type=range aria-label=Heat step=5 oninput='document.title = value'>",
        "<div style=position:relative;width:200px;height:20px><input type=range aria-label=Heat step=5
        style=opacity:0;width:100% oninput='document.title = value'><i style=position:absolute;inset:0;background:red></i></div>",
        "<div style=position:relative;width:12px;height:12px;background:red><div style=position:absolute;width:1px;height:1px;overflow:hidden;margin:-1px;clip-path:inset(50%)>
        <input type=range aria-label=Heat step=5 oninput='document.title = value'></div></div>",
        "<div role=slider aria-label=Heat tabindex=0 aria-valuenow=10 style=width:20px;height:20px
        onkeydown=\"document.title = this.ariaValueNow = +this.ariaValueNow + (event.key == 'ArrowRight' ? 5 : -5)\"></div>",
    ] {
        tab.show(body).await;
        for value in ["85", "20"] {
            let page = tab.ok(TypeText::new("slider", value)).await;
            assert!(page.title == value && !page.text.contains("now holds"), "{body}\n{}", page.text);
        }
        let refusal = tab.refused(TypeText::new("slider", "101")).await;
        assert!(refusal.message().contains("from 0 to 100"), "{refusal}");
    }
}

#[tokio::test]
async fn options_are_chosen_in_native_and_drawn_lists() {
    let tab = Tab::new().await;
    let drawn = "<div role=option>Fig</div><div role=option>Pear</div><div role=option>Plum</div>";
    let tell = "document.title = [...this.children].filter(o => o.selected || o.ariaSelected).map(o => o.textContent)";
    for body in [
        format!(
            "<select multiple size=2 onchange='{tell}'><option>Fig<option selected>Pear<option>Plum</select>"
        ),
        format!(
            "<div role=listbox aria-multiselectable=true onclick='event.target.ariaSelected = true; {tell}'>{drawn}</div>"
        ),
    ] {
        tab.show(&body).await;
        assert_eq!(
            tab.ok(SelectOption::several("listbox", ["Plum", "Fig"])).await.title,
            "Fig,Plum",
            "{body}"
        );
    }

    tab.show(&format!(
        "<div style=position:relative;width:200px onclick=\"list.hidden = false; field.ariaExpanded = true\">
        <input id=field role=combobox readonly aria-controls=list><b style=position:absolute;inset:0>Choose</b></div>
        <div id=list role=listbox hidden onclick='document.title = event.target.textContent; this.hidden = true'>{drawn}</div>
        <select aria-label=One><option>S<option>M</select>"
    ))
    .await;
    let missing = tab.refused(SelectOption::new("combobox #1", "Kiwi")).await;
    assert!(missing.message().ends_with(r#"it has "Fig" "Pear" "Plum""#), "{missing}");
    assert_eq!(tab.ok(SelectOption::new("combobox #1", "Pear")).await.title, "Pear");
    let several = tab.refused(SelectOption::several(r#"combobox "One""#, ["S", "M"])).await;
    assert!(several.message().ends_with("takes one option"), "{several}");
}

#[tokio::test]
async fn an_editor_whose_view_covers_its_field_takes_text() {
    let tab = Tab::new().await;
    tab.show(
        "<div style=position:relative;height:90px><textarea aria-label=Code oninput='view.textContent = document.title = value'
        style=position:absolute;width:1px;height:16px;padding:0;border:0></textarea>
        <pre id=view style=position:absolute;inset:0;margin:0;background:white></pre></div>",
    )
    .await;
    assert_eq!(tab.ok(TypeText::new("textbox", "f(x)")).await.title, "f(x)");
    assert_eq!(tab.ok(TypeText::new("textbox", "g[1]")).await.title, "g[1]");
}

#[tokio::test]
async fn typing_at_the_focus_replaces_nothing_and_a_key_can_repeat() {
    let tab = Tab::new().await;
    tab.show("<input aria-label=Word>").await;
    assert!(tab.ok(TypeText::at_focus("lost")).await.text.contains("no editable field had the focus"));
    tab.ok(TypeText::new("textbox", "pear")).await;
    tab.ok(PressKey::new("ArrowLeft").count(3)).await;
    tab.ok(TypeText::at_focus("éa")).await;
    tab.ok(Expect::new().on(r#"textbox value "péaear""#)).await;
}

#[tokio::test]
async fn history_is_walked_by_actions_and_by_the_browsers_shortcuts() {
    let tab = Tab::new().await;
    tab.publish(
        "next.html",
        "<script>document.title = `load ${sessionStorage.n = +(sessionStorage.n ?? 0) + 1}`</script>",
    );
    tab.show("<a href=next.html>Next</a><script>onkeydown = event => event.key != 'F5'</script>").await;
    assert_eq!(tab.refused(GoForward::new()).await.code(), Code::NavigationFailed);
    // This page keeps F5 for itself.
    assert_eq!(tab.ok(PressKey::new("F5")).await.snapshot, None);
    assert!(tab.ok(PressKey::new("Control+t")).await.text.contains("nothing happened"));

    assert_eq!(tab.ok(Click::new("link")).await.title, "load 1");
    assert_eq!(tab.ok(Reload::new()).await.title, "load 2");
    assert_eq!(tab.ok(PressKey::new("F5")).await.title, "load 3");
    assert_eq!(tab.ok(PressKey::new("Alt+ArrowLeft")).await.title, "page.html");
    assert_eq!(tab.ok(GoForward::new()).await.title, "load 4");
    assert_eq!(tab.ok(GoBack::new()).await.title, "page.html");
}

#[tokio::test]
async fn a_choice_holds_although_a_click_has_opened_the_browsers_own_menu() {
    let tab = Tab::new().await;
    tab.show("<select><option>S<option>M<option>L<option>XL</select>").await;
    assert!(tab.ok(Click::new("combobox")).await.text.contains("choose with select"));
    assert!(tab.refused(Click::new(r#"option "L""#)).await.hint().unwrap().contains("select"));
    tab.ok(SelectOption::new("combobox", "L")).await;
    tab.ok(PressKey::new("Tab")).await;
    tab.ok(Expect::new().on(r#"combobox value "L""#)).await;
}

#[tokio::test]
async fn a_combobox_that_toggles_its_options_keeps_those_that_are_asked_for() {
    let tab = Tab::new().await;
    tab.show(
        "<input id=field role=combobox aria-expanded=false aria-controls=list aria-owns=list>
        <div id=list role=listbox hidden><div role=option aria-selected=true>Fig</div>
        <div role=option aria-selected=false>Pear</div><div role=option aria-selected=false>Plum</div></div><script>
        const show = open => { list.hidden = !open; field.ariaExpanded = open };
        field.onclick = field.oninput = () => show(true);
        field.onblur = () => show(false);
        list.onmousedown = () => false;
        list.onclick = ({ target }) => {
          [target.ariaSelected, field.value] = [target.ariaSelected != 'true', ''];
          document.title = [...list.querySelectorAll('[aria-selected=true]')].map(option => option.textContent);
        }</script>",
    )
    .await;
    assert_eq!(tab.ok(SelectOption::several("combobox", ["Fig", "Pear"])).await.title, "Fig,Pear");
    tab.ok(Expect::new().on("combobox collapsed")).await;
    let filled = tab.ok(Fill::new([("combobox", "Plum")])).await;
    assert!(filled.title == "Fig,Pear,Plum" && !filled.text.contains("now holds"), "{}", filled.text);
    tab.ok(Fill::new([("combobox", "Kiwi")])).await;
    tab.ok(Expect::new().on(r#"combobox value "Kiwi""#)).await;
}

#[tokio::test]
async fn typing_goes_on_at_the_end_of_paragraphs_that_were_entered() {
    let tab = Tab::new().await;
    tab.show("<div contenteditable oninput='document.title = textContent'><p>Old</p></div>").await;
    tab.ok(TypeText::new("textbox", "one\ntwo")).await;
    assert_eq!(tab.ok(TypeText::at_focus("!")).await.title, "onetwo!");
}
