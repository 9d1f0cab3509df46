//! Sweeping a page's widths for layout faults.

use arc_core::Code;
use arc_core::browser::FaultKind;
use arc_core::tools::{
    AnswerDialog, Click, InspectElement, InspectLayout, LayoutFaults, ListedFault, OpenPage, SetConditions,
    TypeText,
};
use arc_tests::browser::{Tab, apps, ref_of, tree};
use arc_tests::cli::Cli;
use arc_tests::{Calls, Folder, free_port, tokens};
use serde_json::json;
use tokio::net::TcpListener;

/// Its button writes down all that a sweep has to put back.
const LIVED_IN: &str = r#"<style>@media (max-width: 600px) { input, .pane { display: none } .tall { height: 0 !important } }</style>
    <button style="position: fixed; right: 0" onmousedown="event.preventDefault()"
        onclick="out.textContent = `${innerWidth}x${innerHeight} at ${scrollY} and ${pane.scrollTop}, ${document.activeElement.value}`">Tell</button>
    <input aria-label=Name style="position: fixed; bottom: 0" onblur="value += ' was left'"><p id=out></p>
    <div id=pane class=pane style="height: 50px; overflow: auto"><p style="height: 500px">Pane</p></div>
    <div class=tall style="height: 3000px"></div>
    <script>document.querySelector("input").oninput = () => { scrollTo(0, 40); pane.scrollTop = 120 }</script>"#;
const AS_IT_BEGAN: &str = "900x500 at 40 and 120, Ada";

fn lines(reply: &LayoutFaults) -> Vec<String> {
    let line = |ListedFault { kind, element, from_width, to_width, .. }: &ListedFault| {
        format!("{kind} {from_width}-{to_width} {element}")
    };
    let mut lines: Vec<_> = reply.faults.iter().map(line).collect();
    lines.sort();
    lines
}

async fn show_file(tab: &Tab, html: &str) {
    tab.folder.write("file.html", html);
    tab.open("file.html").await;
}

#[tokio::test]
async fn each_cause_is_one_fault_with_its_widths_and_an_element_that_can_be_inspected() {
    let tab = Tab::new().await;
    show_file(&tab, include_str!("layout/broken.html")).await;
    let reply = tab.ok(InspectLayout::new()).await;
    assert_eq!(
        lines(&reply),
        [
            r#"clipped 320-1440 text "Pears ripen from the inside out, so press gently near the st…""#,
            r#"clipped 320-396 button "Place order""#,
            r#"overflow 1100-1440 text "Picked this morning""#,
            r#"overflow 320-555 link "Terms of sale""#,
            r#"overlap 320-1440 button "Send feedback""#,
            r#"overlap 320-499 link "Getting started""#,
            r#"overlap 768-768 text "Ripe pears""#,
            r#"unreadable 320-1440 text "Keep cool""#,
            r#"unreadable 320-600 button "Menu""#,
        ],
        "{}",
        reply.text
    );
    assert!(tokens(&reply.text) <= 500, "{}", reply.text);
    assert_eq!(reply.faults[0].kind, FaultKind::Overlap, "a control that cannot be reached comes first");
    assert_eq!(reply.faults[0].other.as_deref(), Some(r#"div.bottom "We use cookies Accept""#));
    assert!(reply.text.contains("has contrast 1.16 (#eeeeee on #ffffff), with 2 more"), "{}", reply.text);
    assert!(reply.text.contains("is cut off by section.card (82 px)"), "{}", reply.text);
    for fault in &reply.faults {
        tab.ok(SetConditions::new().width(fault.from_width)).await;
        tab.ok(InspectElement::new(&fault.element)).await;
    }

    let chosen = tab.ok(InspectLayout::new().widths([768, 767, 769])).await;
    assert_eq!(chosen.widths, [767, 768, 769]);
    assert_eq!(chosen.faults.len(), 4, "{}", chosen.text);
    assert!(lines(&chosen).contains(&r#"overlap 768-768 text "Ripe pears""#.into()), "{}", chosen.text);
}

#[tokio::test]
async fn what_is_hidden_cut_or_covered_by_design_is_no_fault() {
    let tab = Tab::on(arc_core::Host::builder(), apps::folder()).await;
    show_file(&tab, include_str!("layout/sound.html")).await;
    let reply = tab.ok(InspectLayout::new()).await;
    assert!(reply.text.starts_with("no layout faults in"), "{}", reply.text);

    for (app, opener) in [(apps::BOOTSTRAP, r#"button "Shelves""#), (apps::SHOELACE, r#"combobox "Shelf""#)] {
        tab.load(&tab.site.url(app)).await;
        tab.ok(Click::new(opener)).await;
        let reply = tab.ok(InspectLayout::new()).await;
        assert!(reply.faults.is_empty(), "{app}: {}", reply.text);
    }
}

#[tokio::test]
async fn faults_are_found_in_dark_mode_in_panes_and_in_frames() {
    let tab = Tab::new().await;
    tab.show(
        "<style>input { background: #fff; color: inherit } @media (prefers-color-scheme: dark) {
            body { background: #111; color: #fff } }</style><p>Your name</p><input aria-label=Name value=Ada>",
    )
    .await;
    assert!(tab.ok(InspectLayout::new()).await.faults.is_empty());
    tab.agent.ok("arc_browser_set", json!({"color_scheme": "dark"})).await;
    let dark = tab.ok(InspectLayout::new()).await;
    assert_eq!(lines(&dark), [r#"unreadable 320-1440 textbox "Name""#]);
    assert!(dark.notes()[0].text.contains("dark"), "{}", dark.text);

    tab.publish(
        "inner.html",
        "<div style='overflow: hidden; width: 40px'><button style='width: 80px'>Inner</button></div>",
    );
    tab.show(
        "<main style='position: fixed; inset: 0; overflow: auto'><h1>Plan</h1>
            <iframe src=inner.html width=250 height=200></iframe>
            <button style='display: block; margin-left: 400px; width: 100px'>Far</button></main>",
    )
    .await;
    let reply = tab.ok(InspectLayout::new().widths([375])).await;
    assert_eq!(lines(&reply), [r#"clipped 375-375 button "Inner""#, r#"overflow 375-375 button "Far""#]);
}

#[tokio::test]
async fn the_worst_of_many_faults_fit_a_short_reply_and_a_page_that_did_not_load_is_not_called_sound() {
    let tab = Tab::new().await;
    let cut = |name| {
        format!(
            "<div class={name} style='width: 50px; overflow: hidden'><button style='width: 90px'>{name}</button></div>"
        )
    };
    tab.show(&('a'..='z').map(cut).collect::<String>()).await;
    let reply = tab.ok(InspectLayout::new()).await;
    assert!(tokens(&reply.text) <= 500 && reply.omitted > 0, "{}", reply.text);
    assert_eq!(reply.faults.len() + reply.omitted, 26);
    assert!(reply.text.contains("widths"), "{}", reply.text);
    assert_eq!(tab.ok(InspectLayout::new().widths([320])).await.faults.len(), 26);

    tab.refused(OpenPage::new(format!("http://127.0.0.1:{}", free_port()))).await;
    assert_eq!(tab.refused(InspectLayout::new()).await.code(), Code::NavigationFailed);
}

#[tokio::test]
async fn a_layout_that_a_script_makes_is_judged_once_the_script_has_run() {
    let tab = Tab::new().await;
    tab.show(
        r#"<div id=chart style="width: 1200px; text-align: right">Axis</div><input id=field aria-label=Name value=Ada>
        <script>let timer; onresize = () => { clearTimeout(timer); timer = setTimeout(() => {
            chart.style.width = `${innerWidth - 20}px`;
            if (innerWidth < 400) field.value = "" }, 50) }</script>"#,
    )
    .await;
    let reply = tab.ok(InspectLayout::new().widths([320, 700])).await;
    assert!(reply.faults.is_empty(), "{}", reply.text);
    assert!(reply.disturbed && reply.text.contains("changed its controls"), "{}", reply.text);
}

#[tokio::test]
async fn the_page_ends_as_it_began_even_if_the_sweep_fails_or_is_cancelled() {
    let tab = Tab::new().await;
    let start = async |when_narrow: &str| {
        let once = format!(
            "onresize = () => {{ if (innerWidth < 600) {{ onresize = null; document.body.offsetWidth; {when_narrow} }} }}"
        );
        tab.show(&format!("{LIVED_IN}<script>{once}</script>")).await;
        tab.ok(SetConditions::new().width(900).height(500)).await;
        tab.ok(TypeText::new(r#"textbox "Name""#, "Ada")).await;
        ref_of(&*tab.look().await, "Tell")
    };
    let told = async |tell: &str| {
        tab.ok(Click::new(tell)).await;
        let page = tab.look().await;
        assert!(tree(&page).contains(AS_IT_BEGAN), "{}", page.text);
    };

    let tell = start("").await;
    assert!(!tab.ok(InspectLayout::new()).await.disturbed);
    told(&tell).await;

    start("alert('Too narrow')").await;
    assert_eq!(tab.refused(InspectLayout::new()).await.code(), Code::DialogOpen);
    tab.ok(AnswerDialog::accept()).await;
    told(r#"button "Tell""#).await;

    // The page halts at a narrow width until its request has been dropped.
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let tell =
        start(&format!("const r = new XMLHttpRequest(); r.open('GET', 'http://{address}', false); r.send()"))
            .await;
    tokio::select! {
        reply = tab.agent.call(InspectLayout::new()) => panic!("the sweep ended: {reply:?}"),
        _ = listener.accept() => drop(listener),
    }
    told(&tell).await;
}

#[tokio::test]
async fn the_command_line_takes_widths_and_styles_and_bad_ones_are_refused_by_name() {
    let tab = Tab::new().await;
    let folder = Folder::empty();
    let cli = Cli::new(folder.path());
    let url = tab.publish("page.html", "<p style='color: white; margin: 3px'>Pale</p>");
    tokio::task::spawn_blocking(move || {
        cli.text(&["room", "set", "--access", "full"]);
        cli.text(&["browser", "open", &url]);
        let layout = cli.text(&["browser", "inspect", "layout", "--widths", "375,768"]);
        assert!(layout.starts_with("1 layout fault at 375 and 768 px\nunreadable at 375-768"), "{layout}");
        let element = cli.data(&["browser", "inspect", "element", r#""Pale""#, "--styles", "color,margin"]);
        assert_eq!(element["styles"], json!({"color": "rgb(255, 255, 255)", "margin": "3px"}));

        let many: Vec<_> = (300..351).collect();
        for (arguments, named) in [
            (json!({"what": "layout", "widths": [375, 0]}), "not 0"),
            (json!({"what": "layout", "widths": [1_000_000]}), "not 1000000"),
            (json!({"what": "layout", "widths": [-5]}), "widths"),
            (json!({"what": "layout", "widths": many}), "at most 50"),
            (json!({"what": "element"}), "`on`"),
            (json!({"what": "element", "on": "\"Pale\"", "styles": ["color", "fontSize"]}), "`font-size`"),
            (json!({"what": "element", "on": "\"Pale\"", "styles": ["color: red"]}), "\"color: red\""),
        ] {
            let refused = cli.json(&["call", "arc_browser_inspect", "-"], arguments.to_string().as_bytes());
            let error = refused.into_result().unwrap_err();
            assert_eq!(error.code(), Code::InvalidArgument, "{arguments}");
            assert!(error.message().contains(named), "{arguments}: {error}");
        }
    })
    .await
    .unwrap();
}
