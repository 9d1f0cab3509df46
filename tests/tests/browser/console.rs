//! The console, whole and in the page's own sources.

use std::process::Command;
use std::time::Duration;

use arc_core::Host;
use arc_core::tools::{Click, ListConsole, RegisterTarget, Wait};
use arc_tests::browser::{Tab, apps};
use arc_tests::{Calls, eventually, free_port, node_package, succeed};
use serde_json::json;

use crate::boundary::Forbidden;

const CART: &str = "interface Cart { lines?: number[] }

function total(cart: Cart): number {
  console.warn('adding up');
  return cart.lines!.length;
}
document.querySelector('button')!.onclick = () => total({});
";

#[tokio::test]
async fn messages_are_whole_paged_and_kept_across_pages() {
    let tab = Tab::new().await;
    tab.show("<script>console.error('first page'); console.log({rows: [...Array(900).keys()]})</script>")
        .await;
    let page = tab
        .show("<script>console.warn([...Array(12000).keys()].join(' ')); console.info('last')</script>")
        .await;
    assert!(page.console[0].text.len() < 1100);

    let all = tab.agent.every("arc_browser_inspect", "console", json!({"what": "console"})).await;
    let text = |level: &str| -> String {
        all.iter()
            .filter(|entry| entry["level"] == level)
            .map(|entry| entry["text"].as_str().unwrap())
            .collect()
    };
    assert_eq!(text("warning"), (0..12000).map(|n| n.to_string()).collect::<Vec<_>>().join(" "));
    assert!(text("log").ends_with("898, 899]}") && text("info") == "last");
    let found = tab.ok(ListConsole::new().find("FIRST")).await;
    assert_eq!(tab.masked(&found.text), "error from /page.html:1:62, on an earlier page:\n| first page");
}

#[tokio::test]
async fn frames_go_through_inline_and_external_maps_and_never_through_a_wrong_one() {
    let (tab, forbidden) = (Tab::new().await, Forbidden::new());
    let bundle = |source: &str, kind: &str| {
        tab.folder.write("src/cart.ts", source);
        let mut esbuild = Command::new(node_package("esbuild").join("bin/esbuild"));
        esbuild.args([
            "src/cart.ts",
            "--bundle",
            "--minify",
            "--outfile=dist/app.js",
            &format!("--sourcemap={kind}"),
        ]);
        succeed(esbuild.current_dir(tab.folder.path()));
    };
    let load = async || tab.show("<button>Add up</button><script src=dist/app.js></script>").await;
    let fail = async || {
        tab.ok(Click::new("button")).await;
        let console = tab.ok(ListConsole::new()).await.data.console;
        let [.., warning, error] = console.as_slice() else { panic!("{console:?}") };
        (warning.source.clone().unwrap(), error.text.clone())
    };
    for kind in ["inline", "linked"] {
        bundle(CART, kind);
        load().await;
        let (warned, thrown) = fail().await;
        assert!(
            warned == "src/cart.ts:4:11" && thrown.contains("(src/cart.ts:5:22)"),
            "{kind}: {warned} {thrown}"
        );
        let again = tab.ok(Click::new("button")).await;
        assert!(again.text.contains("(src/cart.ts:5:22)"), "{}", again.text);
    }

    // As webpack's `eval-source-map` has it.
    bundle(CART, "inline");
    let module = std::fs::read_to_string(tab.folder.join("dist/app.js")).unwrap();
    let module = json!(format!("{module}//# sourceURL=webpack-internal:///(app)/./src/cart.ts\n"));
    tab.folder.write("dist/app.js", format!("eval({module});"));
    load().await;
    assert!(fail().await.1.contains("(src/cart.ts:5:22)"));

    bundle(CART, "linked");
    load().await;
    bundle(&format!("console.log('new');\n{CART}"), "linked");
    assert!(!fail().await.1.contains("cart.ts"), "that map is of another build");

    let away = format!("http://{}/app.js.map", forbidden.host());
    for address in [away.clone(), format!("/redirect?to={away}")] {
        bundle(CART, "external");
        let script = std::fs::read_to_string(tab.folder.join("dist/app.js")).unwrap();
        tab.folder.write("dist/app.js", format!("{script}//# sourceMappingURL={address}\n"));
        load().await;
        assert!(fail().await.1.contains("dist/app.js:1:") && !forbidden.was_reached(), "{address}");
    }
}

#[tokio::test]
async fn vite_names_the_line_before_and_after_an_edit_and_going_offline_reloads_nothing() {
    let (tab, port) = (Tab::on(Host::builder(), apps::vite_react()).await, free_port());
    let app = |blank_lines: usize, label: &str| {
        let button = format!("<button onClick={{() => null.total}}>{label}</button>");
        format!(
            "{}export default function App() {{\n  return <><input aria-label=\"Note\" />{button}</>;\n}}\n",
            "\n".repeat(blank_lines)
        )
    };
    tab.folder.write("src/App.jsx", app(0, "Pay"));
    let argv = ["npm", "run", "dev", "--", "--port", &port.to_string()];
    let target = RegisterTarget::new("app", tab.folder.path(), argv, port).timeout(Duration::from_secs(120));
    tab.load(&tab.ok(target).await.url).await;
    let act = async |arguments| tab.agent.ok("arc_browser_act", arguments).await;
    for (blank_lines, label) in [(0, "Pay"), (7, "Buy")] {
        if blank_lines > 0 {
            tab.folder.write("src/App.jsx", app(blank_lines, label));
        }
        act(json!({"action": "expect", "text": label, "seconds": 60})).await;
        tab.ok(Click::new("button")).await;
    }
    let mut console = Vec::new();
    eventually("both errors were mapped", async || {
        console = tab.ok(ListConsole::new().find("(src/App.jsx:")).await.data.console;
        console.len() == 2
    })
    .await;
    assert!(
        console[0].text.contains("(src/App.jsx:2:") && console[1].text.contains("(src/App.jsx:9:"),
        "{console:?}"
    );

    act(json!({"action": "type", "on": "textbox", "text": "half a thought"})).await;
    for offline in [true, false] {
        tab.agent.ok("arc_browser_set", json!({"offline": offline})).await;
    }
    tab.folder.write("src/App.jsx", app(7, "Order"));
    act(json!({"action": "expect", "text": "Order", "seconds": 60})).await;
    assert!(tab.ok(Wait::for_text("Order")).await.text.contains("half a thought"));
}
