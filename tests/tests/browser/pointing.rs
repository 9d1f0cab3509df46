//! Clicks of every kind, hovering and dragging.

use arc_core::Code;
use arc_core::tools::{Button, Click, Drag, Expect, Hover, PressKey, Scroll};
use arc_tests::browser::{Tab, ref_of, tree};

#[tokio::test]
async fn the_browser_is_a_desktop_with_a_mouse_and_a_clipboard() {
    let tab = Tab::new().await;
    tab.show(
        "<style>a { display: none } @media (hover: hover) and (pointer: fine) { nav:hover a { display: block } }</style>
        <nav><button>Account</button><a href=#out>Log out</a></nav><input aria-label=Code>
        <button onclick=\"navigator.clipboard.writeText('pear-7').then(() => this.after('Copied'))\">Copy</button>",
    )
    .await;
    tab.ok(Hover::new(r#"button "Account""#)).await;
    assert!(tab.ok(Click::new(r#"link "Log out""#)).await.url.ends_with("#out"));
    tab.ok(Click::new(r#"button "Copy""#)).await;
    tab.ok(Expect::new().text("Copied")).await;
    tab.ok(Click::new("textbox")).await;
    tab.ok(PressKey::new("Control+v")).await;
    tab.ok(Expect::new().on(r#"textbox value "pear-7""#)).await;
}

#[tokio::test]
async fn a_click_has_its_button_count_keys_and_place() {
    let tab = Tab::new().await;
    tab.show(
        "<button id=pad style='position:absolute;left:100px;top:50px;width:200px;height:80px'>Pad</button><script>
        for (const type of ['click', 'dblclick', 'contextmenu', 'auxclick']) pad.addEventListener(type, event => {
          event.preventDefault();
          if (type == 'auxclick' && event.button == 2) return;
          const keys = ['Shift', 'Control', 'Alt'].filter(key => event.getModifierState(key));
          document.title = [type, event.detail, `${event.x},${event.y}`, ...keys].join(' ');
        });
        pad.onpointermove = event => document.title = `move ${event.x},${event.y}`</script>",
    )
    .await;
    let pad = || Click::new("button");
    for (click, heard) in [
        (pad().count(2), "dblclick 2 200,90"),
        (pad().count(3), "click 3 200,90"),
        (pad().button(Button::Right), "contextmenu 0 200,90"),
        (pad().button(Button::Middle), "auxclick 1 200,90"),
        (pad().keys("Shift"), "click 1 200,90 Shift"),
        (pad().keys("Control+Alt").at(10.0, 70.0), "click 1 110,120 Control Alt"),
        (Click::point(290.0, 60.0), "click 1 290,60"),
    ] {
        assert_eq!(tab.ok(click).await.title, heard);
    }
    assert!(tab.refused(pad().at(3000.0, 5.0)).await.message().contains("no such point"));
    assert!(tab.ok(pad().at(300.0, 5.0)).await.text.contains("lies outside the element"));
    assert_eq!(tab.ok(Hover::new("button").at(5.0, 6.0)).await.title, "move 105,56");
    assert_eq!(tab.ok(Hover::point(150.0, 100.0)).await.title, "move 150,100");
    for wrong in [pad().count(4), pad().keys("Hyper"), Click::point(1280.0, 5.0), pad().at(f64::NAN, 1.0)] {
        assert_eq!(tab.refused(wrong).await.code(), Code::InvalidArgument);
    }
}

#[tokio::test]
async fn a_control_that_hovering_or_a_blur_moves_gets_its_first_click() {
    let tab = Tab::new().await;
    let button = "<button onclick=\"document.title = 'clicked'\">Go</button>";
    for body in [
        format!(
            "<style>button {{ width: 400px }} div:hover button {{ width: 40px }}</style><div>{button}</div>"
        ),
        format!(
            "<style>button {{ width: 400px; transition: .2s }} div:hover button {{ width: 40px }}</style><div>{button}</div>"
        ),
        format!("<div onmouseover=\"this.style.paddingTop = '60px'\">{button}</div>"),
        format!(
            "<input autofocus onblur='hint.hidden = false'><p id=hint hidden style=height:60px>Required</p>{button}"
        ),
    ] {
        let page = tab.show(&body).await;
        assert_eq!(tab.click(&page, "Go").await.title, "clicked", "{body}");
    }
}

#[tokio::test]
async fn what_no_person_could_reach_is_refused_and_nothing_is_scrolled() {
    let tab = Tab::new().await;
    let button = "<button onclick=\"document.title = 'clicked'\">Pay</button>";
    let watch = "<script>addEventListener('scroll', () => document.title = 'scrolled', true)</script>";
    for (body, cause) in [
        (
            format!(
                "<div id=card style=height:40px;overflow:hidden><p style=height:90px>Sum</p>{button}</div>"
            ),
            "div#card",
        ),
        (
            format!(
                "<div class=row style=width:90px;overflow:clip;white-space:pre>{:80}{button}</div>",
                "Sum"
            ),
            "div.row",
        ),
        (
            format!("<style>html {{ overflow: hidden }}</style><p style=height:900px>Sum</p>{button}"),
            "scrolled into view",
        ),
        (
            format!("<div style=position:fixed;top:800px>{button}</div><p style=height:2000px>"),
            "scrolled into view",
        ),
    ] {
        let page = tab.show(&(body.clone() + watch)).await;
        let refusal = tab.refused(Click::new(ref_of(&page, "Pay"))).await;
        assert!(
            refusal.code() == Code::NotActionable && refusal.message().contains(cause),
            "{body}: {refusal}"
        );
        assert_eq!(tab.look().await.title, "page.html", "{body}");
    }
}

#[tokio::test]
async fn a_description_waits_for_its_element_to_be_usable() {
    let tab = Tab::new().await;
    tab.show(
        "<button onclick='setTimeout(() => next.disabled = false, 500)'>Check</button>
        <button id=next disabled onclick=\"document.title = 'next'\">Next</button>",
    )
    .await;
    tab.ok(Click::new(r#"button "Check""#)).await;
    assert_eq!(tab.ok(Click::new(r#"button "Next""#)).await.title, "next");
}

#[tokio::test]
async fn a_drag_goes_to_an_element_by_a_distance_or_along_a_path() {
    let tab = Tab::new().await;
    tab.show(
        "<body style=margin:0;user-select:none><div role=button aria-label=Pad id=pad style=width:200px;height:100px></div>
        <div role=region aria-label=Bin style='margin-left:300px;width:100px;height:100px'>Bin</div><script>
        pad.onpointerdown = down => {
          let [right, last] = [0, down];
          onpointermove = move => { right = Math.max(right, move.x); last = move };
          onpointerup = up => document.title = `${down.x},${down.y} to ${up.x},${up.y} past ${right} held ${last.buttons}`;
        }</script>",
    )
    .await;
    let pad = || Drag::new(r#"button "Pad""#);
    for (drag, heard) in [
        (pad().to(r#"region "Bin""#), "100,50 to 351,150 past 351 held 1"),
        (pad().by(120.0, -24.0), "100,50 to 220,26 past 220 held 1"),
        (pad().at(10.0, 10.0).path([(190.0, 10.0), (20.0, 80.0)]), "10,10 to 20,80 past 190 held 1"),
        (Drag::point(30.0, 40.0).path([(600.0, 400.0)]), "30,40 to 600,400 past 600 held 1"),
    ] {
        assert_eq!(tab.ok(drag).await.title, heard);
    }
    for wrong in [pad(), pad().to("region").by(1.0, 1.0), pad().path([(1.0, 1.0); 201])] {
        assert_eq!(tab.refused(wrong).await.code(), Code::InvalidArgument);
    }
}

#[tokio::test]
async fn html_drag_and_drop_carries_its_data_even_to_a_target_below_the_fold() {
    let tab = Tab::new().await;
    for gap in [40, 2500] {
        tab.show(&format!(
            "<p draggable=true ondragstart=\"event.dataTransfer.setData('text/plain', 'Milk')\">Card</p>
            <section aria-label=Done style=margin-top:{gap}px;height:80px ondragover='return false'
            ondrop=\"this.append('Got ' + event.dataTransfer.getData('text/plain')); return false\">Drop here</section>"
        ))
        .await;
        tab.ok(Drag::new(r#""Card""#).to(r#"region "Done""#)).await;
        assert!(tree(&*tab.look().await).contains("Got Milk"), "{gap}");
    }
}

#[tokio::test]
async fn an_item_that_is_dragged_to_another_takes_its_place_from_either_side() {
    let tab = Tab::new().await;
    tab.show(
        "<style>li { height: 41px }</style><ul id=list><li draggable=true>A<li>B<li>C<li draggable=true>D</ul><script>
        list.ondragstart = start => list.ondrop = ({ target, y }) => {
          const { top, height } = target.getBoundingClientRect();
          target[y > top + height / 2 ? 'after' : 'before'](start.target);
          document.title = list.textContent;
        };
        list.ondragover = () => false</script>",
    )
    .await;
    assert_eq!(tab.ok(Drag::new(r#""A""#).to(r#""C""#)).await.title, "BCAD");
    assert_eq!(tab.ok(Drag::new(r#""D""#).to(r#""B""#)).await.title, "DBCA");
}

#[tokio::test]
async fn a_thin_line_is_clicked_on_its_stroke_and_a_grid_is_scrolled_by_its_rows() {
    let tab = Tab::new().await;
    tab.show(
        "<svg width=400 height=300><path d='M0 290 C 130 280 170 10 390 20' stroke=red fill=none role=button
        onclick=\"document.title = 'line'\"/></svg><div role=grid aria-label=Parts><div role=row>Head</div>
        <div style=height:100px;overflow:auto><div style=height:600px>Rows</div></div></div><p style=height:3000px>",
    )
    .await;
    assert_eq!(tab.ok(Click::new("button")).await.title, "line");
    let scrolled = tab.ok(Scroll::by(0, 200).within("grid")).await;
    assert!(scrolled.text.contains("scrolled to y 200 of 500"), "{}", scrolled.text);
}
