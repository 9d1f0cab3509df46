//! Descriptions, changes and announcements.

use arc_core::Code;
use arc_core::tools::{Click, Snapshot, TypeText, View, WebPage};
use arc_tests::browser::{Tab, ref_of, tree};
use arc_tests::{eventually, tokens};
use insta::assert_snapshot;

use crate::reading::without_numbers;

fn changes(page: &WebPage) -> String {
    without_numbers(page.changes.as_deref().unwrap_or_else(|| panic!("no changes: {page:?}")))
}

const SHOP: &str = "<script>onclick = ({target}) => document.title = target.closest('[id]')?.id</script>
    <p id=pears>Two ripe pears.</p><button id=save>Save</button><button id=as>Save as</button>
    <form aria-label=Billing><input id=billing aria-label=Name value=Ada></form>
    <form aria-label=Shipping><input id=shipping aria-label=Name value=Kim></form>
    <ul><li>Milk <input id=milk type=checkbox checked> <button id=bin-milk><i class='ui ui-delete-forever'>&nbsp;</i></button>
        <li>Oat Milkshake <input id=shake type=checkbox> <button id=bin-shake><i class='ui ui-delete'>&nbsp;</i></button>
        <li id=third style=width:40px>Eggs</ul>";

#[tokio::test]
async fn a_description_means_one_node_or_is_refused() {
    let tab = Tab::new().await;
    tab.show(SHOP).await;
    for (description, id) in [
        (r#"button "Save""#, "save"),
        (r#""Two ripe pears.""#, "pears"),
        (r#"textbox "Name" value "Kim""#, "shipping"),
        (r#"textbox (in "Billing")"#, "billing"),
        (r#"checkbox checked (in "Milk")"#, "milk"),
        (r#"button icon "DEL" (in "Oat")"#, "bin-shake"),
        (r#"button icon "delete" (in "Milk")"#, "bin-milk"),
        ("listitem #3", "third"),
    ] {
        assert_eq!(tab.ok(Click::new(description)).await.title, id, "{description}");
    }

    let several = tab.refused(Click::new(r#"textbox "Name""#)).await;
    let text = several.to_string();
    assert_eq!(several.code(), Code::Ambiguous);
    let line = text.lines().find(|line| line.contains("Shipping")).expect(&text);
    let offered = line.split(' ').find(|word| word.starts_with("@e")).expect(&text);
    assert_eq!(tab.ok(Click::new(offered)).await.title, "shipping");

    // The next row has a checkbox, and this one has none.
    let none = tab.refused(Click::new(r#"checkbox (in "Eggs")"#)).await;
    assert_eq!(none.code(), Code::NoMatch);
    assert!(none.to_string().contains(r#"checkbox "" unchecked (in "Milk")"#), "{none}");
    assert_eq!(tab.look().await.title, "shipping");
}

const LIST: &str = "<header><a href=page.html>Home</a><a href=about.html>About</a><a href=help.html>Help</a></header>
    <main><h1>Shopping</h1><input aria-label=Item id=item>
    <button onclick=\"list.insertAdjacentHTML('beforeend', `<li>${item.value} <button onclick=parentNode.remove()>Drop</button>`)\">Add</button>
    <button>Nothing</button>
    <ul id=list aria-label=Basket><li>Milk <button onclick=parentNode.remove()>Drop</button><li>Eggs <button>Drop</button></ul></main>";

#[tokio::test]
async fn changes_are_what_the_agent_has_not_seen() {
    let tab = Tab::new().await;
    tab.publish("about.html", &format!("{}<h1>About</h1>", LIST.split_once("<main>").unwrap().0));
    tab.show(LIST).await;

    // What a reply did not show is still news in the next.
    let unseen = tab.ok(TypeText::new(r#"textbox "Item""#, "Tea").view(View::None)).await;
    assert!(unseen.snapshot.is_none() && unseen.changes.is_none());
    let added = tab.ok(Click::new(r#"button "Add""#)).await;
    assert!(added.snapshot.is_none());
    assert_snapshot!(changes(&added), @r#"
      main
    -   textbox "Item"
    +   textbox "Item" @ value "Tea"
        list "Basket"
    +     listitem
    +       "Tea"
    +       button "Drop" @ (in "Tea")
    "#);

    let removed = tab.ok(Click::new(ref_of(&added, "Drop")).view(View::Changes)).await;
    assert_snapshot!(changes(&removed), @r#"
      main
        list "Basket"
    -     listitem
    -       "Tea"
    -       button "Drop" (in "Tea")
    "#);
    let same = tab.ok(Click::new(r#"button "Nothing""#)).await;
    assert!(changes(&same).is_empty() && same.text.contains("no changes"), "{}", same.text);

    let brief = tab.ok(Click::new(r#"button "Add""#).view(View::Brief)).await;
    assert!(changes(&brief).ends_with("+       button \"Drop\" (in \"Tea\")"), "{}", brief.text);

    let next = tab.ok(Click::new(r#"link "About""#)).await;
    assert_snapshot!(without_numbers(tree(&next)), @r#"
    [as before: "Home" to "Help"]
    heading "About"
    "#);
    assert!(tree(&*tab.ok(Click::new(r#"link "Home""#).view(View::Tree)).await).contains("link \"Help\" @e"));
    tab.open("about.html").await;
    let brief = tab.ok(Click::new(r#"link "Home""#).view(View::Brief)).await;
    assert!(brief.text.contains("button \"Add\"\n") && !brief.text.contains("@e"), "{}", brief.text);
    assert!(
        brief.text.starts_with("/page.html ") && brief.url == tab.site.url("page.html"),
        "{}",
        brief.text
    );
}

#[tokio::test]
async fn a_row_whose_values_change_columns_comes_whole() {
    let tab = Tab::new().await;
    let table = "<table><tr id=rent><td><button onclick='rent.append(rent.cells[1])'>Reverse</button><td>50<td></table>";
    tab.show(&format!("{LIST}{table}")).await;
    assert_snapshot!(changes(&*tab.ok(Click::new(r#"button "Reverse""#)).await), @r#"
      table
    -   row
    -     button "Reverse"
    -     "50"
    -     cell ""
    +   row
    +     button "Reverse" @ focused
    +     cell ""
    +     "50"
    "#);
}

#[tokio::test]
async fn the_rows_that_a_filter_has_left_are_not_folded() {
    let tab = Tab::new().await;
    let table = |names: &[&str]| {
        let row = |name| format!("<tr><td><a href=#{name}>{name}</a><td>staff<td>active");
        let rows: String = names.iter().map(row).collect();
        format!(
            "<a href=found.html>Filter</a><table><tr><th><button>Name</button><th>Role<th>State{rows}</table>"
        )
    };
    tab.publish("found.html", &table(&["Ada"]));
    tab.show(&table(&["Ada", "Kim"])).await;
    let found = tab.ok(Click::new(r#"link "Filter""#)).await;
    assert_snapshot!(without_numbers(tree(&found)), @r#"
    link "Filter" @
    table
      row [as before: "Name" to "State"]
      row
        link "Ada" @
        "staff"
        "active"
    "#);
}

#[tokio::test]
async fn on_a_long_page_a_change_outside_the_viewport_is_reported_alone() {
    let tab = Tab::new().await;
    let page = tab
        .show(
            "<button onclick=\"stock.rows[1].cells[1].textContent = stock.rows[150].cells[1].textContent = 'sold'\">Sell</button>
            <button onclick=\"stock.rows[1900].cells[1].textContent = 'lost'\">Lose</button><table id=stock></table>
            <script>stock.innerHTML = Array.from({length: 2000}, (_, n) => `<tr><td>Part ${n}<td>held`).join('')</script>",
        )
        .await;
    let sold = tab.ok(Click::new(r#"button "Sell""#)).await;
    assert_snapshot!(changes(&sold), @r#"
      table
    -   row "Part 1 | held"
    +   row "Part 1 | sold"
    -   row "Part 150 | held"
    +   row "Part 150 | sold"
    "#);
    assert!(tokens(&sold.text) * 10 < tokens(&page.text));
    // No reply has reached this row yet.
    let lost = tab.ok(Click::new(r#"button "Lose""#)).await;
    assert_snapshot!(changes(&lost), @r#"
      table
    -   row "Part 1900 | held"
    +   row "Part 1900 | lost"
    "#);
    // A search for a description takes what it can from the last one, but nothing that has changed.
    assert_eq!(tree(&*tab.ok(Snapshot::new().on(r#"row "Part 1900 | lost""#)).await).lines().count(), 1);
}

#[tokio::test]
async fn a_message_is_announced_once_even_if_it_has_gone() {
    let tab = Tab::new().await;
    tab.show(
        "<div id=note role=alert></div><script>
        const briefly = (parent, html) => {
          parent.insertAdjacentHTML('beforeend', html);
          const message = parent.lastChild, frame = () => new Promise(requestAnimationFrame);
          frame().then(frame).then(frame).then(() => { message.remove(); document.title = 'gone ' + message.textContent });
        }</script>
        <button onclick=\"briefly(note, '<p>Name taken</p>')\">Alert</button>
        <button onclick=\"briefly(document.body, '<div style=position:fixed;bottom:0>Link copied</div>')\">Toast</button>
        <button onclick=\"briefly(document.body, '<p>Plain text</p>')\">Other</button>
        <p>Link copied: never</p>",
    )
    .await;
    for (button, text, is_message) in
        [("Alert", "Name taken", true), ("Toast", "Link copied", true), ("Other", "Plain text", false)]
    {
        let first = tab.ok(Click::new(format!("button {button:?}")).view(View::Tree)).await;
        let (mut announced, mut replies) = (first.announced.clone(), first.text);
        eventually("the message had gone", async || {
            let page = tab.look().await;
            announced.extend(page.announced.clone());
            replies += &page.text;
            page.title == format!("gone {text}")
        })
        .await;
        assert_eq!(announced, Vec::from_iter(is_message.then_some(text)));
        assert!(!is_message || replies.contains(&format!("{text:?}")), "{replies}");
    }
}
