//! How each kind of markup reads in the tree. The pages are cut down from what libraries draw.

use arc_core::Code;
use arc_core::tools::{Click, Snapshot};
use arc_tests::browser::{Site, Tab, ref_of, tree};
use arc_tests::eventually;
use insta::assert_snapshot;

/// The tree of a page with this body, with each ref as a bare `@`.
async fn read(tab: &Tab, body: &str) -> String {
    without_numbers(tree(&*tab.show(body).await))
}

pub fn without_numbers(lines: &str) -> String {
    let mut parts = lines.split(" @e");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| text + " @" + part.trim_start_matches(|c: char| c.is_ascii_digit()))
}

#[tokio::test]
async fn a_row_is_the_nodes_own_and_never_a_neighbours() {
    let tab = Tab::new().await;
    let neighbours = "<div><input><button>Submit</button></div>
        <table><tr><th><a href=#g>Groups</a><td><a href=#ga>Add</a><tr><th><a href=#u>Users</a><td><a href=#ua>Add</a></table>
        <nav><a href=#all>Users</a></nav>";
    assert_snapshot!(read(&tab, neighbours).await, @r#"
    textbox "" @
    button "Submit" @
    table "" @
      row
        link "Groups" @
        link "Add" @ (in "Groups")
      row
        link "Users" @
        link "Add" @ (in "Users")
    navigation "" @
      link "Users" @
    "#);

    let without_row_elements = "<p>Milk <button>Drop</button><br>Eggs <button>Drop</button></p>
        <p><input type=checkbox> Tea <input type=checkbox> Jam</p>";
    assert_snapshot!(read(&tab, without_row_elements).await, @r#"
    "Milk"
    button "Drop" @ (in "Milk")
    "Eggs"
    button "Drop" @ (in "Eggs")
    checkbox "" @ unchecked (in "Tea")
    "Tea"
    checkbox "" @ unchecked (in "Jam")
    "Jam"
    "#);

    let repeated_values = "<table><tr><td><a href=#1>Ada</a><td>Leeds<td><a href=#e1>Edit</a>
        <tr><td><a href=#1>Ada</a><td>York<td><a href=#e2>Edit</a><tr><td><a href=#2>Kim</a><td>York<td><a href=#e3>Edit</a></table>";
    assert_snapshot!(read(&tab, repeated_values).await, @r#"
    table "" @
      row
        link "Ada" @ (in "Leeds")
        "Leeds"
        link "Edit" @ (in "Ada Leeds")
      row
        link "Ada" @ (in "York")
        "York"
        link "Edit" @ (in "Ada York")
      row
        link "Kim" @
        "York"
        link "Edit" @ (in "Kim York")
    "#);

    let lists =
        "<label for=real>Fruit</label><select id=real aria-hidden=true tabindex=-1 style=width:1px></select>
        <div><input type=search><div role=listbox><p role=option>Pear<p role=option>Plum</div></div>
        <div role=listbox aria-label=Chosen><p role=option>Pear</div>";
    assert_snapshot!(read(&tab, lists).await, @r#"
    "Fruit"
    searchbox "" @
    listbox "" @
      option "Pear" @
      option "Plum" @
    listbox "Chosen" @
      option "Pear" @
    "#);

    let sidebar =
        "<div style=height:600px><h2>Guides</h2><ul><li><a href=#a>Setup</a></ul></div><a href=#b>Setup</a>";
    assert!(!read(&tab, sidebar).await.contains("(in "));

    let card = |title: &str| {
        format!(
            "<div class=card><h3>{title}</h3><p>Thrown by hand, glazed twice, and safe in the oven and the dishwasher.</p><button>Buy</button></div>"
        )
    };
    assert_snapshot!(read(&tab, &(card("Blue mug") + &card("Red bowl"))).await, @r#"
    heading "Blue mug"
    "Thrown by hand, glazed twice, and safe in the oven and the dishwasher."
    button "Buy" @ (in "Blue mug")
    heading "Red bowl"
    "Thrown by hand, glazed twice, and safe in the oven and the dishwasher."
    button "Buy" @ (in "Red bowl")
    "#);
}

#[tokio::test]
async fn a_value_keeps_its_column() {
    let tab = Tab::new().await;
    let tables = "<table><tr><th>Name<th>Debit<th>Credit<tr><td>Rent<td>50<td><tr><td><a href=#2>Refund</a><td><td>50</table>
        <table><tr><td rowspan=2>May<td>1<td>2<tr><td>3<td>4<tr><td colspan=2>Sum<td>6</table>";
    assert_snapshot!(read(&tab, tables).await, @r#"
    table "" @
      row "Name | Debit | Credit"
      row "Rent | 50 | "
      row
        link "Refund" @
        cell ""
        "50"
    table "" @
      row "May | 1 | 2"
      row " | 3 | 4"
      row "Sum |  | 6"
    "#);

    let laid_out = "<style>div {display: flex} p {display: grid; grid: auto / 60px 60px 60px} div > * {width: 60px}</style>
        <div><i>Rent</i><i>50</i><i></i></div><div><i>Refund</i><i></i><i>50</i></div>
        <p><i>Gas</i><i>10<sup>3</sup></i><i></i><i>Pay</i><i></i><i>5</i></p>";
    assert_eq!(
        read(&tab, laid_out).await.replace('\n', " "),
        r#""Rent" "50" cell "" "Refund" cell "" "50" "Gas" "10 3" cell "" "Pay" cell "" "5""#
    );

    // The rows are out of order, as after a sort, and the first column is pinned.
    let grid = "<style>[role=row] {display: flex} [role=row] > * {width: 80px}</style>
        <div role=grid aria-rowcount=101><div role=row aria-rowindex=1><span role=columnheader>Name</span>
          <span role=columnheader tabindex=-1 aria-sort=descending>Age</span>
          <span style='width:6px;height:18px' onmousedown=0></span></div>
        <div><div role=row aria-rowindex=3><span role=gridcell>Kim</span></div><div role=row aria-rowindex=2><span role=gridcell>Lou</span></div></div>
        <div><div role=row aria-rowindex=3><span role=gridcell tabindex=-1>41</span><button>Drop</button></div>
          <div role=row aria-rowindex=2><span role=gridcell tabindex=-1>69</span><button>Drop</button></div></div></div>";
    assert_snapshot!(read(&tab, grid).await, @r#"
    grid "" @ (3 of 101 rows)
      row
        "Name"
        columnheader "Age" @ descending
      row
        "Lou"
        gridcell "69" @
        button "Drop" @ (in "Lou 69")
      row
        "Kim"
        gridcell "41" @
        button "Drop" @ (in "Kim 41")
    "#);
}

#[tokio::test]
async fn words_are_spaced_as_they_are_drawn() {
    let tab = Tab::new().await;
    let body = "<h1 style=display:flex><span>H</span><span>i</span></h1>
        <p><span style=display:inline-block>S</span><span style=display:inline-block>ale</span></p>
        <p><span style=margin-right:12px>Ines</span><span>Omar</span></p>
        <button><span style=margin-right:12px>Inbox</span><b>3</b></button><p>un<b>broken</b></p>";
    assert_snapshot!(read(&tab, body).await, @r#"
    heading "Hi"
    "Sale"
    "Ines Omar"
    button "Inbox 3" @
    "unbroken"
    "#);
}

#[tokio::test]
async fn a_control_with_no_name_gets_a_hint_and_noise_is_dropped() {
    let tab = Tab::new().await;
    let icons = "<style>button, span, i, svg {display: inline-block; width: 20px; height: 20px} .pen::before {content: '\\e901'}</style>
        <a href=#c><span title='Choose a date'></span></a><button><svg aria-hidden=true data-testid=EditIcon></svg></button>
        <button><i class='ui ui-trash'></i></button><button><img alt='' src=/icons/zoom-in.svg></button>
        <button style=background:#e03131></button><button class=pen></button><button>\u{f1f8} Bin</button>";
    assert_snapshot!(read(&tab, icons).await, @r#"
    link "" @ icon "Choose a date"
    button "" @ icon "edit"
    button "" @ icon "trash"
    button "" @ icon "zoom in"
    button "" @ icon "red #e03131"
    button "" @ icon "pen"
    button "Bin" @
    "#);

    let noise =
        "<a href=/mug><img alt='' width=20 height=20></a> <a href=/mug>Mug</a> | <a href=/bowl>Bowl</a>
        <p id=what>Quota</p><p id=how>in gigabytes</p><input aria-labelledby='what how'>
        <div style='position:relative;height:20px'><div style='width:40px;height:20px' onclick=0></div>
          <input type=checkbox aria-label=Paid style='position:absolute;top:0;opacity:0'></div>
        <div style='width:8px;height:8px;cursor:col-resize' onmousedown=0></div>
        <section aria-label=Messages></section><form><button>Log out</button></form>";
    assert_snapshot!(read(&tab, noise).await, @r#"
    link "Mug" @
    link "Bowl" @
    textbox "Quota in gigabytes" @
    checkbox "Paid" @ unchecked
    button "Log out" @
    "#);
}

#[tokio::test]
async fn a_widget_says_what_it_holds_and_what_it_opens() {
    let tab = Tab::new().await;
    let combobox = |name: &str, parts: &str| {
        format!(
            "<div style='border:1px solid'>{parts}<input role=combobox aria-label={name} style=border:0></div>"
        )
    };
    let comboboxes = combobox("Fruit", "<span>Pear</span>")
        + &combobox("Size", "<span style=color:grey>Choose</span>")
        + &combobox("Tags", "<span>red</span><button>Remove red</button><span>blue</span>")
        + "<div role=combobox><span>Cook</span><input role=combobox aria-label=Role value=Cook></div>";
    assert_snapshot!(read(&tab, &comboboxes).await, @r#"
    combobox "Fruit" @ value "Pear"
    combobox "Size" @
      "Choose"
    combobox "Tags" @
      "red"
      button "Remove red" @
      "blue"
    combobox "Role" @ value "Cook"
    "#);

    let others = "<textarea aria-label=Notes></textarea><button aria-haspopup=menu aria-expanded=true>File</button>
        <div role=menu><div role=menuitem aria-haspopup=true>Share</div><div role=menuitem>Print</div></div>
        <ul><li onclick=0 aria-current=page aria-label='page 1'>1<li onclick=0 aria-label='page 2'>2</ul>
        <script>const holder = document.createElement('script'), portal = document.createElement('dev-portal');
        holder.style.display = 'block'; holder.append(portal); document.body.append(holder);
        portal.attachShadow({mode: 'open'}).innerHTML = '<button>1 Issue</button>'</script>";
    assert_snapshot!(read(&tab, others).await, @r#"
    textbox "Notes" @ multiline
    button "File" @ haspopup expanded
    menu
      menuitem "Share" @ submenu
      menuitem "Print" @
    listitem "page 1" @ current
    listitem "page 2" @
    button "1 Issue" @
    "#);

    // The first editor takes keys in a tiny field, and has drawn its lines out of order.
    let editors = "<div style='position:relative;height:60px;font:14px/20px monospace'>
          <textarea aria-label=Query style='position:absolute;width:1px;height:14px;padding:0;border:0'></textarea>
          <div style='position:absolute;inset:0;cursor:text'><div style='position:absolute;top:40px'>&nbsp;&nbsp;from t</div><div style='position:absolute;top:0'>select 1</div></div></div>
        <div contenteditable aria-label=Post><p>One <b>two</b></p><p><br></p><p>Three<span aria-hidden=true>Type here</span></p></div>";
    assert_snapshot!(read(&tab, editors).await, @r#"
    textbox "Query" @ multiline value "select 1\n\n  from t"
    textbox "Post" @ multiline value "One two\n\nThree"
    "#);

    let page = tab
        .show("<form><label>Size <input type=number min=750 value=3></label><button>Send</button></form>")
        .await;
    assert!(!page.text.contains("750"), "{}", page.text);
    assert_snapshot!(without_numbers(tree(&*tab.click(&page, "Send").await)), @r#"
    form "" @
      spinbutton "Size" @ invalid focused value "3" error "Value must be greater than or equal to 750."
      button "Send" @
    "#);
}

#[tokio::test]
async fn what_lies_on_top_is_read_and_what_is_left_out_is_said() {
    let tab = Tab::new().await;
    let dropdown = "<p>Trips</p><div role=dialog aria-modal=true aria-label=Booking style='position:fixed;inset:100px;background:#fff'>
        <button>Close</button><p>Booking</p></div>
        <div style='position:fixed;top:130px;left:100px;background:#eee'><div onclick=0>Nantes</div><div onclick=0>Brest</div></div>";
    assert_snapshot!(read(&tab, dropdown).await, @r#"
    dialog "Booking" @ modal
      button "Close" @
    clickable "Nantes" @
    clickable "Brest" @
    "#);

    let put_away = "<button onclick=\"panel.style.height = 'auto'; drawer.style.left = 0\">Open</button>
        <div id=panel style='height:0;overflow:hidden'>Answer</div>
        <nav id=drawer style='position:fixed;top:200px;left:-300px;width:200px;height:200px'><a href=#in>Inbox</a></nav>";
    assert_eq!(read(&tab, put_away).await, "button \"Open\" @");
    let opened = tab.ok(Click::new("button")).await;
    assert!(opened.text.contains("Answer") && opened.text.contains("link \"Inbox\""), "{}", opened.text);

    let hidden = "<div aria-hidden=true><h1>Orders</h1><button>New order</button></div>";
    let page = tab.show(hidden).await;
    assert!(
        page.text.contains("button \"New order\" @e") && page.text.contains("aria-hidden"),
        "{}",
        page.text
    );
    let menu = "<div style=position:fixed;inset:0><div role=menu><div role=menuitem>Rename</div></div></div>";
    let page = tab.show(&format!("{hidden}{menu}")).await;
    assert!(!page.text.contains("Orders") && page.text.contains("behind the popup"), "{}", page.text);
}

#[tokio::test]
async fn frames_of_another_port_and_in_a_sandbox_are_read_and_used() {
    let tab = Tab::new().await;
    let other = Site::serve(tab.folder.path()).await;
    tab.publish("pay.html", "<button onclick=\"this.after('Paid')\">Pay</button>");
    let body = format!(
        "<iframe title=Card src={}></iframe><iframe title=Cheque sandbox=allow-scripts src=pay.html></iframe>
        <iframe title=Terms sandbox srcdoc='<p>No refunds'></iframe>",
        other.url("pay.html")
    );
    tab.show(&body).await;
    for frame in ["Card", "Cheque"] {
        let page = tab.ok(Click::new(format!("button \"Pay\" (in {frame:?})"))).await;
        assert_eq!(page.changes.as_deref(), Some(&*format!("  iframe {frame:?}\n+   \"Paid\"")));
    }
    assert!(tree(&*tab.look().await).ends_with("\n  \"No refunds\""));
}

#[tokio::test]
async fn a_blinking_cursor_leaves_a_ref_valid_and_another_text_does_not() {
    let tab = Tab::new().await;
    let body = "<ul><li>Draft<span id=caret>|</span> <button>Send</button><li><span id=other>Old</span> <button>Send</button></ul>
        <script>(async function poll() {
          const { ok } = await fetch('/change.txt');
          if (!ok) return setTimeout(poll, 400);
          caret.textContent = ''; other.textContent = 'Replaced';
        })()</script>";
    let page = tab.show(body).await;
    let [draft, old] = ["(in \"Draft", "(in \"Old"].map(|row| ref_of(&page, row));
    tab.folder.write("change.txt", "");
    eventually("the rows had changed", async || tab.look().await.text.contains("Replaced")).await;
    assert_eq!(tab.refused(Click::new(old)).await.code(), Code::StaleRef);
    tab.ok(Click::new(draft)).await;
}

#[tokio::test]
async fn boxes_place_nodes_and_describe_drawings() {
    let tab = Tab::new().await;
    tab.show(
        "<style>body > * {position: absolute; left: 10px}</style><button style='top:10px;width:80px;height:30px'>Go</button>
        <svg style=top:50px width=100 height=100><rect x=10 y=20 width=30 height=40 fill=blue /></svg>
        <canvas id=pad style=top:200px width=100 height=100></canvas><script>
        const pen = pad.getContext('2d'); pen.fillStyle = 'red'; pen.fillRect(20, 10, 40, 30)</script>",
    )
    .await;
    assert_snapshot!(without_numbers(tree(&*tab.ok(Snapshot::new().boxes(true)).await)), @r#"
    button "Go" @ [10,10 80x30]
    img "" @ [10,50 100x100]
      shape "rect blue #0000ff" [20,70 30x40]
    canvas "" @ [10,200 100x100]
      shape "rect red #ff0000" [30,210 40x30]
    "#);
}
