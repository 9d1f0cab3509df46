//! An embedder's own tools, and leaving out built-in ones.

use std::time::Duration;

use arc_core::tools::{Call, Effect, Needs, Note, ReadFile, Reply, Spec, Tool};
use arc_core::{Code, Host, HostBuilder, Remedy, Result};
use arc_tests::{Calls, Fixture, project, tokens};
use schemars::{JsonSchema, schema_for};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Serialize, Deserialize, JsonSchema)]
struct Repeat {
    /// What to say.
    words: String,
    #[schemars(range(min = 1))]
    times: Option<usize>,
    style: Option<Style>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Style {
    case: Case,
    indent: i32,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Case {
    /// Big.
    Upper,
    /// Small.
    Lower,
}

impl Tool for Repeat {
    type Output = ();
    // The prefix of the built-in tools that need Full Access means nothing.
    const SPEC: Spec = Spec::new("arc_repeat", "Say it again.").needs(Needs::Folder).effect(Effect::ReadOnly);

    async fn run(self, call: Call) -> Result<Reply<()>> {
        assert!(call.scope()?.folder().join("plan.md").exists());
        assert_eq!(call.full_access().unwrap_err().code(), Code::Internal);
        let note = Note::new("said").with_remedy(Remedy::repeat("say more", "times", ()));
        Ok(Reply::new(self.words.repeat(self.times.unwrap_or(1)), ()).with_note(note))
    }
}

macro_rules! tool {
    ($name:ident { $($field:ident: $type:ty),* }, $spec:expr, $run:expr) => {
        #[derive(Serialize, Deserialize, JsonSchema)]
        struct $name { $($field: $type),* }

        impl Tool for $name {
            type Output = ();
            const SPEC: Spec = $spec;

            fn deadline(&self) -> Duration {
                Duration::from_millis(10)
            }

            async fn run(self, _: Call) -> Result<Reply<()>> {
                Ok(Reply::new($run.await, ()))
            }
        }
    };
}

const LAMP: Spec = Spec::new("lamp", "Work the lamp.").needs(Needs::FullAccess);
tool!(Dim { percent: u8 }, LAMP.action("dim"), async { "dimmed" });
tool!(Blink { times: Option<u8> }, LAMP.action("blink"), async { "blinked" });
const METER: Spec = Spec::new("meter", "Read the meter.").selector("what");
tool!(Volts {}, METER.action("volts"), async { "230" });
tool!(Amps {}, METER.action("amps"), async { "2" });
tool!(Hang {}, Spec::new("hang", "Never answer."), std::future::pending::<&str>());
tool!(OwnReader { path: String }, Spec::new("read_file", "Read it my way."), async { "mine" });
tool!(Nested { inner: Vec<Nested> }, Spec::new("nested", "Refer to itself."), async { "" });

fn builder() -> HostBuilder {
    Host::builder()
        .tool::<Repeat>(schema_for!(Repeat))
        .tool::<Dim>(schema_for!(Dim))
        .tool::<Blink>(schema_for!(Blink))
        .tool::<Volts>(schema_for!(Volts))
        .tool::<Amps>(schema_for!(Amps))
        .tool::<Hang>(json!({"type": "object"}))
}

fn fixture() -> Fixture {
    Fixture::on(builder().build().unwrap(), project())
}

fn schema(fixture: &Fixture, name: &str) -> Option<Value> {
    fixture.agent.tools().into_iter().find(|tool| tool.name == name).map(|tool| tool.input_schema)
}

#[tokio::test]
async fn its_schema_is_reduced_and_checked_like_any_other() {
    let fixture = fixture();
    let style = json!({
        "type": "object",
        "properties": {"case": {"type": "string", "enum": ["upper", "lower"]}, "indent": {"type": "integer"}},
        "required": ["case", "indent"],
    });
    let fields = json!({
        "words": {"type": "string", "description": "What to say"},
        "times": {"type": "integer", "minimum": 1},
        "style": style,
    });
    assert_eq!(
        schema(&fixture, "arc_repeat"),
        Some(json!({"type": "object", "properties": fields, "required": ["words"]}))
    );

    let loose = json!({"words": "ho", "times": "2", "style": {"case": "upper", "indent": -1}});
    assert_eq!(fixture.agent.ok("arc_repeat", loose).await.text, "hoho\n[said; say more with `times`]");
    let misspelt = fixture.agent.refused("arc_repeat", json!({"words": "ho", "timse": 2})).await;
    assert_eq!(misspelt.hint(), Some("did you mean times?"));
}

#[tokio::test]
async fn it_gets_the_cap_and_the_budget_and_keeps_its_notes() {
    let fixture = fixture();
    for words in ["a few words ", &"=".repeat(64)] {
        let reply = fixture.agent.ok("arc_repeat", json!({"words": words, "times": 50_000})).await;
        assert!(reply.text.len() <= 38_000 && reply.text.len() > 20_000);
        assert!(reply.body().ends_with("[cut]") && reply.notes().len() == 1);
    }
    fixture.room.update(|settings| settings.budget = Some(300)).await.unwrap();
    let long = || Repeat { words: "word ".into(), times: Some(1000), style: None };
    assert!(tokens(&fixture.agent.call(long()).await.unwrap().text) <= 300);
    assert_eq!(fixture.agent.call(long()).await.unwrap_err().code(), Code::BudgetExhausted);
}

#[tokio::test]
async fn what_it_declares_decides_whether_it_runs() {
    let fixture = fixture();
    assert_eq!(
        fixture.agent.refused("lamp", json!({"action": "blink"})).await.code(),
        Code::FullAccessRequired
    );
    fixture.room.update(|settings| settings.folder = false).await.unwrap();
    assert_eq!(schema(&fixture, "arc_repeat"), None);
    assert_eq!(
        fixture.agent.refused("arc_repeat", json!({"words": "a"})).await.code(),
        Code::ToolUnavailable
    );
}

#[tokio::test]
async fn the_argument_that_chooses_may_have_another_name() {
    let fixture = fixture();
    assert_eq!(schema(&fixture, "meter").unwrap()["required"], json!(["what"]));
    assert_eq!(fixture.agent.ok("meter", json!({"what": "amps"})).await.text, "2");
    assert!(fixture.agent.refused("meter", json!({})).await.to_string().contains("`what` is required"));
}

#[tokio::test]
async fn it_ends_at_its_deadline() {
    assert_eq!(fixture().agent.refused("hang", json!({})).await.code(), Code::Timeout);
}

#[tokio::test]
async fn actions_share_one_flat_schema_and_each_checks_its_own_arguments() {
    let fixture = fixture().full().await;
    let schema = schema(&fixture, "lamp").unwrap();
    assert_eq!(schema["properties"]["action"]["enum"], json!(["dim", "blink"]));
    assert_eq!(
        Vec::from_iter(schema["properties"].as_object().unwrap().keys()),
        ["action", "percent", "times"]
    );

    let say = async |arguments| fixture.agent.call_json("lamp", arguments).await.text().into_owned();
    assert_eq!(say(json!({"action": "dim", "percent": 5, "times": 0})).await, "dimmed");
    assert_eq!(
        say(json!({"action": "blink", "percent": 5})).await,
        "blinked\n[blink does not use `percent`]"
    );
    assert!(say(json!({"action": "dim"})).await.contains("`percent` is required"));
    assert!(say(json!({"action": "blnk"})).await.contains("did you mean blink?"));
}

#[tokio::test]
async fn a_tool_that_is_left_out_is_gone_for_typed_calls_too_and_its_name_is_free() {
    let without = Fixture::on(builder().without_tool("read_file").build().unwrap(), project());
    assert_eq!(schema(&without, "read_file"), None);
    assert_eq!(
        without.agent.refused("read_file", json!({"path": "plan.md"})).await.code(),
        Code::UnknownTool
    );

    let replaced = builder().without_tool("read_file").tool::<OwnReader>(schema_for!(OwnReader));
    let replaced = Fixture::on(replaced.build().unwrap(), project());
    assert_eq!(replaced.agent.ok("read_file", json!({"path": "plan.md"})).await.text, "mine");
    assert_eq!(replaced.agent.call(OwnReader { path: "plan.md".into() }).await.unwrap().text, "mine");
    for fixture in [without, replaced] {
        assert_eq!(fixture.agent.call(ReadFile::new("plan.md")).await.unwrap_err().code(), Code::UnknownTool);
    }
}

#[test]
fn a_mistake_in_the_choice_of_tools_fails_the_build() {
    for (builder, said) in [
        (builder().tool::<OwnReader>(schema_for!(OwnReader)), "is there already"),
        (builder().tool::<Dim>(schema_for!(Dim)), "is there already"),
        (builder().tool::<Nested>(schema_for!(Nested)), "refers to itself"),
        (builder().tool::<Nested>(schema_for!(String)), "not that of an object"),
        (builder().without_tool("readfile"), "did you mean read_file?"),
    ] {
        let error = builder.build().unwrap_err().to_string();
        assert!(error.contains(said), "{error}");
    }
}
