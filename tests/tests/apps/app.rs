use arc_core::Code;
use arc_core::tools::Reply;
use arc_tests::browser::served;
use arc_tests::{Calls, Fixture, Folder, eventually, free_port, preview};
use serde_json::{Value, json};

pub const ACT: &str = "arc_browser_act";

/// An application that Arc supervises, and an agent with a browser on it.
pub struct App {
    pub fixture: Fixture,
    port: u16,
}

/// On a busy machine a development build can hold the page for longer than one call waits.
pub async fn open(fixture: &Fixture, url: &str) {
    let (mut tool, mut arguments) = ("arc_browser_open", json!({"url": url}));
    eventually("the page answered", async || {
        let outcome = fixture.agent.envelope(tool, arguments.take()).await.into_result();
        (tool, arguments) = ("arc_browser_snapshot", json!({}));
        outcome.inspect_err(|error| assert_eq!(error.code(), Code::Timeout, "{error}")).is_ok()
    })
    .await;
}

impl App {
    pub async fn start(name: &str, path: &str) -> Self {
        let (fixture, port) = (Fixture::new(Folder::empty()).full().await, free_port());
        let (cwd, argv) = (fixture.folder.path(), served::argv(name, port));
        let target = json!({"action": "register", "name": name, "cwd": cwd, "argv": argv, "port": port,
            "health_path": path, "timeout_seconds": 120});
        fixture.agent.ok(preview::TOOL, target).await;
        open(&fixture, &format!("http://127.0.0.1:{port}{path}")).await;
        Self { fixture, port }
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Reply<Value> {
        self.fixture.agent.ok(tool, arguments).await
    }

    /// Acts once `on` is there. A busy machine can take longer to draw it than an action waits.
    pub async fn act(&self, arguments: Value) -> Reply<Value> {
        if let Some(on) = arguments["on"].as_str() {
            self.wait_for(on).await;
        }
        self.call(ACT, arguments).await
    }

    pub async fn click(&self, on: &str) -> Reply<Value> {
        self.act(json!({"action": "click", "on": on})).await
    }

    pub async fn type_into(&self, on: &str, text: &str) -> Reply<Value> {
        self.act(json!({"action": "type", "on": on, "text": text})).await
    }

    pub async fn press(&self, key: &str) -> Reply<Value> {
        self.act(json!({"action": "press", "key": key})).await
    }

    pub async fn wait_for(&self, on: &str) -> Reply<Value> {
        self.call(ACT, json!({"action": "expect", "on": on, "seconds": 60, "view": "none"})).await
    }

    pub async fn wait_for_count(&self, on: &str, count: usize) -> Reply<Value> {
        self.call(ACT, json!({"action": "expect", "on": on, "count": count, "seconds": 60, "view": "none"}))
            .await
    }

    pub async fn wait_until_gone(&self, on: &str) -> Reply<Value> {
        self.call(ACT, json!({"action": "expect", "on": on, "absent": true, "seconds": 60, "view": "none"}))
            .await
    }

    pub async fn look(&self) -> Reply<Value> {
        self.call("arc_browser_snapshot", json!({})).await
    }

    /// Waits until `reply`, or one after it, tells of this announcement.
    pub async fn announces(&self, mut reply: Reply<Value>, text: &str) {
        eventually(&format!("{text:?} was announced"), async || {
            let announced = reply.data["announced"].as_array().is_some_and(|all| all.contains(&json!(text)));
            if !announced {
                reply = self.look().await;
            }
            announced
        })
        .await;
    }

    /// Waits until the page has saved something under this name that differs from `before`.
    pub async fn saved(&self, name: &str, before: &Value) -> Value {
        let mut saved = Value::Null;
        eventually(&format!("the page saved its {name}"), async || {
            saved = serde_json::from_str(&preview::get(self.port, &format!("/api/{name}"))).unwrap();
            saved != *before
        })
        .await;
        saved
    }
}
