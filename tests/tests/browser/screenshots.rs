use arc_core::tools::{CloseBrowser, Expect, OpenPage, Receipt, Screenshot, Scroll, SetConditions};
use arc_core::{Code, Host};
use arc_tests::Folder;
use arc_tests::browser::{Tab, ref_of};
use sha2::{Digest, Sha256};

/// The size that the saved PNG gives itself, with which the receipt must agree.
fn size(receipt: &Receipt) -> (u32, u32) {
    let png = std::fs::read(&receipt.path).unwrap();
    let hash: String = Sha256::digest(&png).iter().map(|byte| format!("{byte:02x}")).collect();
    let side = |at: usize| u32::from_be_bytes(png[at..at + 4].try_into().unwrap());
    assert_eq!((hash, side(16), side(20)), (receipt.sha256.clone(), receipt.width, receipt.height));
    (side(16), side(20))
}

#[tokio::test]
async fn the_viewport_the_page_or_one_element() {
    let tab = Tab::new().await;
    let url = tab.publish(
        "tall.html",
        "<body style=margin:0><div style=height:1950px></div>
        <button style='display:block;width:500px;height:50px'>Wide</button><script>console.error('one')</script>",
    );
    let page = tab.ok(OpenPage::new(&url)).await;
    let viewport = tab.ok(Screenshot::new("The top")).await;
    let captured = viewport.page.as_ref().unwrap();
    assert_eq!((size(&viewport), &captured.url, captured.console_errors), ((1280, 720), &url, 1));
    assert!(!captured.overflows_horizontally);
    assert_eq!(size(&*tab.ok(Screenshot::new("All").full_page(true)).await), (1280, 2000));
    assert_eq!(size(&*tab.ok(Screenshot::new("One").element(ref_of(&page, "Wide"))).await), (500, 50));
    tab.click(&page, "Wide").await;

    tab.ok(OpenPage::new(url).width(375).height(667)).await;
    let phone = tab.ok(Screenshot::new("On a phone")).await;
    assert_eq!(size(&phone), (375, 667));
    assert!(phone.page.as_ref().unwrap().overflows_horizontally, "{}", phone.text);
}

#[tokio::test]
async fn a_page_too_tall_or_too_heavy_is_cut_and_says_where() {
    let tab = Tab::new().await;
    let noise = "<canvas id=c width=1200 height=3000></canvas><script>
        const image = new ImageData(1200, 3000); image.data.forEach((_, n) => image.data[n] = n % 4 > 2 ? 255 : Math.random() * 256);
        c.getContext('2d').putImageData(image, 0, 0)</script>";
    for (body, height) in [("<div style=height:100000px></div>", 100_000), (noise, 3000)] {
        tab.show(body).await;
        let receipt = tab.ok(Screenshot::new("All of it").full_page(true)).await;
        let cut = receipt.page.as_ref().unwrap().cut_at.unwrap();
        assert!(cut == size(&receipt).1 && cut < height && receipt.bytes <= 8 << 20);
        assert!(receipt.text.contains(&cut.to_string()), "{}", receipt.text);
    }
}

#[tokio::test]
async fn a_request_is_replayed_with_no_browser_and_after_a_restart() {
    let state = Folder::empty();
    let tab = Tab::on(Host::builder().state_dir(state.path()), Folder::empty()).await;
    tab.show("Proof").await;
    let request = Screenshot::new("Proof").request_id("one");
    let first = tab.ok(request.clone()).await;
    tab.ok(CloseBrowser::new()).await;
    assert!(tab.ok(request.clone()).await.replayed);
    tab.host.shutdown().await;

    let tab = Tab::on(Host::builder().state_dir(state.path()), tab.fixture.folder).await;
    let again = tab.ok(request.clone()).await;
    assert!(again.replayed && (&again.artifact_id, &again.page) == (&first.artifact_id, &first.page));
    assert_eq!(tab.refused(request.full_page(true)).await.code(), Code::RequestConflict);
    assert_eq!(tab.refused(Screenshot::new("Proof")).await.code(), Code::NoSession);
}

#[tokio::test]
async fn scrolling_changes_neither_the_whole_page_nor_what_an_element_is() {
    let tab = Tab::new().await;
    let page = tab
        .show(
            "<h1 style=position:sticky;top:0>Head</h1><div style=height:200px;overflow:auto>
            <button style=height:400px;width:100px>Tall</button></div><div style=height:3000px></div>",
        )
        .await;
    assert_eq!(size(&*tab.ok(Screenshot::new("One").element(ref_of(&page, "Tall"))).await), (100, 200));
    let whole = Screenshot::new("All").full_page(true);
    let first = tab.ok(whole.clone()).await;
    tab.ok(Scroll::by(0, 900)).await;
    assert_eq!(tab.ok(whole).await.sha256, first.sha256);
    assert!(tab.ok(Scroll::by(0, 1)).await.text.contains("y 901"));
}

fn pixel(receipt: &Receipt, x: u32, y: u32) -> [u8; 3] {
    image::load_from_memory(&std::fs::read(&receipt.path).unwrap()).unwrap().to_rgb8().get_pixel(x, y).0
}

#[tokio::test]
async fn an_element_is_shown_as_it_is_cut_off_and_looking_leaves_the_page_as_it_was() {
    let tab = Tab::new().await;
    tab.show(
        "<style>button { flex: none; width: 200px; height: 40px }</style><h1>Top</h1><p style=height:2000px></p>
        <div id=bar style=display:flex;width:250px;overflow:hidden><button>One</button><button>Two</button><button>Three</button></div>
        <script>const tell = what => document.querySelector('h1').append(what);
        onresize = () => tell(' resized');
        matchMedia('(max-width: 600px)').onchange = now => now.matches && tell(' narrowed');
        new ResizeObserver(([seen]) => seen.contentRect.width < 600 && tell(' shrunk')).observe(document.body)</script>",
    )
    .await;
    tab.ok(Scroll::by(0, 10)).await;
    let [viewport, whole] = [Screenshot::new("The top"), Screenshot::new("All").full_page(true)];
    let before = [tab.ok(viewport.clone()).await, tab.ok(whole.clone()).await];

    let part = tab.ok(Screenshot::new("Cut").element(r#"button "Two""#)).await;
    assert_eq!((size(&part), part.page.as_ref().unwrap().visible_percent), ((50, 40), Some(25)));
    let refusal = tab.refused(Screenshot::new("Gone").element(r#"button "Three""#)).await;
    assert!(refusal.code() == Code::NotActionable && refusal.message().contains("div#bar"), "{refusal}");
    assert_eq!(tab.ok(viewport).await.sha256, before[0].sha256);
    assert_eq!(tab.ok(whole).await.sha256, before[1].sha256);

    tab.ok(SetConditions::new().width(400)).await;
    tab.ok(Expect::new().on(r#"heading "Top resized narrowed shrunk""#)).await;
}

#[tokio::test]
async fn a_full_page_has_what_loads_lazily_and_tells_of_an_inner_scroller() {
    let tab = Tab::new().await;
    tab.folder.write(
        "red.svg",
        "<svg xmlns='http://www.w3.org/2000/svg'><rect width='99' height='99' fill='red'/></svg>",
    );
    let red = "<div style=height:50px;background:red></div>";
    for lazy in [
        "<img loading=lazy src=/redirect?to=/red.svg width=50 height=50>".into(),
        format!("<div style='content-visibility:auto;contain-intrinsic-size:50px'>{red}</div>"),
        format!(
            "<div id=end style=height:50px></div><script>new IntersectionObserver(async ([seen]) => {{
            if (seen.isIntersecting) {{ await fetch('/after/200'); end.innerHTML = '{red}' }} }}).observe(end)</script>"
        ),
    ] {
        let url = tab.publish("page.html", &format!("<body style=margin:0><div style=height:5000px></div>{lazy}"));
        tab.ok(OpenPage::new(url).width(200)).await;
        assert_eq!(pixel(&*tab.ok(Screenshot::new("All").full_page(true)).await, 20, 5020), [255, 0, 0], "{lazy}");
    }

    tab.show("<main style=height:500px;overflow:auto><div style=height:3000px>Long</div></main>").await;
    let shell = tab.ok(Screenshot::new("All").full_page(true)).await;
    assert_eq!(shell.page.as_ref().unwrap().scrolled_out, Some(2500));
    assert!(shell.text.contains("main scrolls on its own"), "{}", shell.text);
    tab.room.report().await.unwrap().write_html(tab.folder.join("report.html")).unwrap();
    let report = std::fs::read_to_string(tab.folder.join("report.html")).unwrap();
    assert!(report.contains("leaves out 2500 px of a part that scrolls"));
}
