//! The browser, on the server that the room's agents share.

use arc_core::Result;
use serde_json::{Value, json};

use crate::soak::agent::Agent;
use crate::soak::site::{PASSWORD, SECRET};

pub(super) async fn refs(agent: &Agent) -> Result<()> {
    let page = open(agent, "").await?;
    act(agent, json!({"action": "type", "ref": reference(&page, "textbox"), "text": agent.word})).await?;
    let page = agent.call("arc_browser_snapshot", json!({"find": "Add"})).await?;
    let page = act(agent, json!({"action": "click", "ref": reference(&page, "button")})).await?;
    assert_shows(&page, &format!("Saved: {}", agent.word));
    let receipt = agent.call("arc_browser_screenshot", json!({"alt": "One note"})).await?;
    assert_eq!((&receipt["title"], &receipt["width"]), (&json!("Notes"), &json!(1280)));
    agent.site.receipts.lock().unwrap().push(receipt);
    Ok(())
}

/// The page says what each action did to it.
pub(super) async fn actions(agent: &Agent) -> Result<()> {
    let word = &agent.word;
    open(agent, "app.html").await?;
    let fields = json!([
        {"on": "checkbox \"Urgent\"", "text": "true"},
        {"on": "textbox \"Password\"", "secret": SECRET},
        {"on": "textbox \"Note\"", "text": word},
    ]);
    let sent = format!("Sent {word}, Large, true, {} hidden", PASSWORD.len());
    for (action, shown) in [
        (json!({"action": "hover", "on": "button \"Tip\""}), "Hovered"),
        (json!({"action": "drag", "on": "button \"Handle\"", "dx": 200, "dy": 100}), "Dragged 200"),
        (json!({"action": "select", "on": "combobox \"Size\"", "text": "Large"}), "Chose Large"),
        (json!({"action": "fill", "fields": fields}), word),
        (json!({"action": "press", "key": "Enter", "view": "changes"}), &sent),
        (json!({"action": "expect", "text": sent, "view": "tree"}), &sent),
        (json!({"action": "scroll", "dy": 300, "view": "tree"}), "Controls"),
        (json!({"action": "wait", "text": "Scrolled 300", "seconds": 30}), "Scrolled 300"),
    ] {
        assert_shows(&act(agent, action).await?, shown);
    }
    let asked = act(agent, json!({"action": "click", "on": "button \"Ask\""})).await?;
    assert_eq!(asked["dialog"]["message"], "Which?", "{asked}");
    let answered = act(agent, json!({"action": "dialog", "accept": true, "text": word})).await?;
    assert_shows(&answered, &format!("Answered {word}"));

    for (action, title) in [
        (json!({"action": "click", "on": "link \"Notes\""}), "Notes"),
        (json!({"action": "back"}), "Controls"),
        (json!({"action": "forward"}), "Notes"),
        (json!({"action": "reload"}), "Notes"),
    ] {
        let page = act(agent, action).await?;
        assert_eq!(page["title"], title, "{page}");
    }
    Ok(())
}

/// Under conditions, and with a mock in place of a server that may be dead.
pub(super) async fn inspections(agent: &Agent) -> Result<()> {
    let word = &agent.word;
    open(agent, "app.html").await?;
    let set = json!({"color_scheme": "dark", "width": 800, "mocks": [{"url": "/api/item", "body": word}]});
    assert_eq!(agent.call("arc_browser_set", set).await?["conditions"]["color_scheme"], "dark");
    let steps = json!([
        {"action": "type", "on": "textbox \"Note\"", "text": word},
        {"action": "click", "on": "button \"Load\""},
        {"action": "wait", "text": format!("Loaded {word}"), "seconds": 30},
        {"action": "screenshot", "alt": "Loaded"},
    ]);
    let mut page = agent.call("arc_browser_steps", json!({ "steps": steps })).await?;
    let receipt = page["receipts"][0].take();
    assert_eq!((&receipt["width"], &receipt["mocked_requests"]), (&json!(800), &json!(1)), "{receipt}");
    agent.site.receipts.lock().unwrap().push(receipt);

    let inspect = async |arguments| agent.call("arc_browser_inspect", arguments).await;
    let found = inspect(json!({"what": "requests", "find": word})).await?;
    let [request] = &found["requests"].as_array().unwrap()[..] else { panic!("not one request: {found}") };
    assert_eq!((&request["status"], &request["mocked"]), (&json!(200), &json!(true)));
    let exchange = inspect(json!({"what": "request", "id": request["id"]})).await?;
    assert!(exchange["response_body"].to_string().contains(word), "{exchange}");
    let console = inspect(json!({"what": "console", "find": word})).await?;
    assert_eq!(console["console"][0]["text"], format!("loaded for {word}"));
    let heading = inspect(json!({"what": "element", "on": "heading", "styles": ["color"]})).await?;
    assert_eq!(heading["styles"]["color"], "rgb(90, 0, 0)");
    let layout = inspect(json!({"what": "layout", "widths": [400, 800]})).await?;
    let [fault] = &layout["faults"].as_array().unwrap()[..] else { panic!("not one fault: {layout}") };
    assert_eq!((&fault["kind"], &fault["to_width"]), (&json!("clipped"), &json!(400)), "{layout}");
    Ok(())
}

async fn open(agent: &Agent, path: &str) -> Result<Value> {
    let url = agent.serve("site", agent.site.port).await?;
    agent.call("arc_browser_open", json!({"url": format!("{url}{path}")})).await
}

async fn act(agent: &Agent, action: Value) -> Result<Value> {
    agent.call("arc_browser_act", action).await
}

fn assert_shows(page: &Value, text: &str) {
    let lines = page["snapshot"].as_str().or(page["changes"].as_str()).unwrap_or_default();
    assert!(lines.contains(text) && !lines.contains(PASSWORD), "no {text:?} in {page}");
}

fn reference(page: &Value, role: &str) -> String {
    let line = page["snapshot"]
        .as_str()
        .and_then(|tree| tree.lines().find(|line| line.trim_start().starts_with(role)));
    let found = line.and_then(|line| line.split(' ').find(|word| word.starts_with("@e")));
    found.unwrap_or_else(|| panic!("no {role} in {page}")).to_owned()
}
