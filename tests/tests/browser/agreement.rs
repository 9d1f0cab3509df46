//! Arc's roles and names, measured against Chromium's own accessibility tree.

use std::collections::HashMap;
use std::time::Duration;

use arc_core::Host;
use arc_core::tools::{RegisterTarget, Wait};
use arc_tests::browser::{PlainChromium, Tab, apps, tree};
use arc_tests::{eventually, free_port};
use serde_json::{Value, json};

const INTERACTIVE: &str = "button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option \
                           radio searchbox slider spinbutton switch tab textbox treeitem";
/// Arc cuts a longer name.
const COMPARED_CHARS: usize = 150;
/// TodoMVC fetches its sidebar, and in React its code, after the page has loaded.
const COUNT_REQUESTS: &str = "{
    window.openRequests = 0;
    const { send } = XMLHttpRequest.prototype;
    XMLHttpRequest.prototype.send = function (body) {
        openRequests++;
        this.addEventListener('loadend', () => openRequests--);
        send.call(this, body);
    };
}";

type Control = (String, String);

fn control(role: &str, name: &str) -> Option<Control> {
    let name = name.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(COMPARED_CHARS).collect();
    INTERACTIVE.split(' ').any(|known| known == role).then(|| (role.to_owned(), name))
}

async fn arcs(tab: &Tab, url: &str, ready: &str) -> Vec<Control> {
    tab.load(url).await;
    let pages = tab.read_on(tab.ok(Wait::for_text(ready)).await).await;
    let parsed = |line: &str| {
        let (role, rest) = line.trim_start().split_once(' ').filter(|_| line.contains(" @e"))?;
        control(role, &serde_json::Deserializer::from_str(rest).into_iter::<String>().next()?.ok()?)
    };
    pages.iter().flat_map(|page| tree(page).lines().filter_map(parsed)).collect()
}

async fn chromiums(oracle: &PlainChromium, url: &str, ready: &str) -> Vec<Control> {
    oracle.goto(url).await.unwrap();
    let answered = async || oracle.execute("return openRequests", Vec::new()).await.unwrap() == 0;
    eventually("the app's requests were answered", answered).await;
    let mut nodes = Vec::new();
    eventually("the app was ready", async || {
        let mut tree = oracle.devtools("Accessibility.getFullAXTree", json!({})).await;
        nodes = serde_json::from_value::<Vec<Value>>(tree["nodes"].take()).unwrap();
        nodes.iter().any(|node| node["name"]["value"].as_str().is_some_and(|name| name.contains(ready)))
    })
    .await;
    // Arc lists the options of a <select> on its line.
    let menus = nodes.iter().filter(|node| node["role"]["value"] == "MenuListPopup");
    let menus: Vec<_> = menus.map(|menu| &menu["nodeId"]).collect();
    let shown = nodes.iter().filter(|node| node["ignored"] != true && !menus.contains(&&node["parentId"]));
    let parsed = |node: &Value| {
        let role = node["role"]["value"].as_str()?.replace("DisclosureTriangle", "button");
        control(&role, node["name"]["value"].as_str()?)
    };
    shown.filter_map(parsed).collect()
}

/// The share of controls that both have, out of the longer list.
fn agreement(app: &str, ours: Vec<Control>, theirs: Vec<Control>) -> f64 {
    let total = ours.len().max(theirs.len());
    let mut balance: HashMap<&Control, isize> = HashMap::new();
    ours.iter().for_each(|control| *balance.entry(control).or_default() += 1);
    theirs.iter().for_each(|control| *balance.entry(control).or_default() -= 1);
    balance.retain(|_, surplus| *surplus != 0);
    let agreed = ours.len() - balance.values().map(|surplus| surplus.max(&0).unsigned_abs()).sum::<usize>();
    println!("{app}: {agreed} of {total} agree; Arc's surplus: {balance:?}");
    assert!(total >= 3, "{app} did not load");
    agreed as f64 / total as f64
}

#[tokio::test]
async fn roles_and_names_agree_with_chromium_on_each_real_app() {
    let (tab, port) = (Tab::on(Host::builder(), apps::folder()).await, free_port());
    let (vite, argv) = (apps::vite_react(), ["npm", "run", "dev", "--", "--port", &port.to_string()]);
    let target = RegisterTarget::new("app", vite.path(), argv, port).timeout(Duration::from_secs(60));
    let served = [
        (apps::SWAGGER, apps::LAST_OPERATION),
        (apps::SHOELACE, "Nothing is on loan"),
        (apps::BOOTSTRAP, "Remind me"),
        (apps::VEC, "A contiguous growable array type"),
    ];
    let served = served.into_iter().chain(apps::TODOMVC.map(|app| (app, "Double-click to edit")));
    let mut pages: Vec<_> = served.map(|(path, ready)| (tab.site.url(path), ready)).collect();
    pages.push((tab.ok(target).await.url.clone(), "count is"));

    let oracle = PlainChromium::start(&["--window-size=1280,720"]).await;
    oracle.devtools("Page.addScriptToEvaluateOnNewDocument", json!({"source": COUNT_REQUESTS})).await;
    let mut shares = Vec::new();
    for (url, ready) in &pages {
        shares.push(agreement(url, arcs(&tab, url, ready).await, chromiums(&oracle, url, ready).await));
    }
    assert!(shares.iter().all(|share| *share >= 0.98), "{shares:?}");
}
