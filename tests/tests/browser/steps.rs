//! Many things in one call.

use arc_core::Code;
use arc_core::tools::{Click, Expect, OpenPage, Screenshot, Steps, TypeText, View};
use arc_tests::Calls;
use arc_tests::browser::{Tab, tree};
use arc_tests::cli::Cli;
use serde_json::json;

const STEPS: &str = "arc_browser_steps";
const NOTES: &str = "<h1>Notes</h1><p>They are kept until the page is left.</p><p>Nobody else can read them.</p>
    <input id=note aria-label=Note maxlength=8><ul id=list></ul>
    <button onclick=\"list.innerHTML += `<li><input type=checkbox> ${note.value}`; note.value = ''\">Add</button>";

fn add(steps: Steps, text: &str) -> Steps {
    steps.then(TypeText::new("textbox", text)).then(Click::new(r#"button "Add""#))
}

#[tokio::test]
async fn a_job_is_one_call_that_gives_the_last_page_and_the_receipts() {
    let tab = Tab::new().await;
    let open = Steps::new().then(OpenPage::new(tab.publish("notes.html", NOTES)).width(400));
    let proof =
        add(open, "Milk").then(Expect::new().on("checkbox").clean(true)).then(Screenshot::new("One note"));
    let page = tab.ok(proof).await;
    assert!(
        tree(&page).contains("Milk") && page.text.contains(&page.receipts[0].artifact_id),
        "{}",
        page.text
    );
    assert_eq!((&*page.receipts[0].alt, page.receipts[0].width), ("One note", 400));

    let page = tab.ok(add(Steps::new(), "Blood oranges")).await;
    let changes = page.changes.as_deref().unwrap();
    assert!(changes.contains("Blood or") && !changes.contains("Notes"), "{changes}");
    assert!(page.text.contains(r#"[step 1: textbox now holds "Blood or"]"#), "{}", page.text);
    let page = tab.ok(add(Steps::new(), "Figs").view(View::None)).await;
    assert_eq!((&page.snapshot, &page.changes), (&None, &None));
}

#[tokio::test]
async fn it_stops_at_the_first_refusal_and_says_which_step_that_was() {
    let tab = Tab::new().await;
    tab.show(NOTES).await;
    let steps = add(add(Steps::new(), "Milk"), "Eggs").then(Click::new("checkbox"));
    let refusal = tab.refused(add(steps, "Figs")).await;
    assert_eq!((refusal.code(), refusal.step()), (Code::Ambiguous, Some(5)));
    tab.ok(Expect::new().on("checkbox unchecked").count(2)).await;

    let typing = json!({"action": "type", "on": "textbox", "text": "Never"});
    for (wrong, code) in [
        (json!({"action": "clik"}), Code::InvalidArgument),
        (json!({"action": "click", "on": "button", "colour": "red"}), Code::InvalidArgument),
        (json!({"action": "click", "on": "button \"Add"}), Code::InvalidArgument),
        (json!({"action": "steps", "steps": []}), Code::InvalidArgument),
        (json!({"action": "screenshot"}), Code::InvalidArgument),
        (json!("click"), Code::InvalidArgument),
        (json!({"action": "open", "url": "file:///"}), Code::UrlRefused),
    ] {
        let envelope = json!(tab.agent.envelope(STEPS, json!({"steps": [typing, wrong]})).await);
        assert_eq!(
            (&envelope["error"]["code"], &envelope["error"]["step"]),
            (&json!(code), &json!(2)),
            "{wrong}"
        );
    }
    for count in [0, 101] {
        let refusal = tab.agent.refused(STEPS, json!({"steps": vec![&typing; count]})).await;
        assert_eq!((refusal.code(), refusal.step()), (Code::InvalidArgument, None));
    }
    assert!(!tree(&*tab.look().await).contains("Never"));
}

#[tokio::test]
async fn a_step_may_have_every_argument_empty_and_is_told_of_those_it_does_not_use() {
    let tab = Tab::new().await;
    let padded = |own: serde_json::Value| {
        let mut step = json!({"on": "", "text": "", "key": "", "url": "", "alt": "", "fields": []});
        step.as_object_mut().unwrap().extend(own.as_object().unwrap().clone());
        step
    };
    let steps = [
        json!({"action": "open", "url": tab.publish("notes.html", NOTES)}),
        json!({"action": "click", "on": "button", "key": "Enter"}),
        json!({"action": "expect", "on": "checkbox"}),
        json!({"action": "screenshot", "alt": "An empty note"}),
    ];
    let reply = tab.agent.ok(STEPS, json!({"steps": steps.map(padded), "view": ""})).await;
    let notes: Vec<_> = reply.notes().iter().map(|note| &note.text).collect();
    assert_eq!(notes, ["step 2: click does not use `key`"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_command_line_takes_descriptions_and_steps() {
    let tab = Tab::new().await;
    let arc = Cli::new(tab.folder.path());
    arc.text(&["room", "set", "--access", "full"]);
    let run = |words: &[&str]| arc.text(&[&["browser"], words].concat());
    run(&["open", &tab.publish("notes.html", NOTES)]);
    assert!(run(&["type", "textbox", "-5"]).contains(r#"value "-5""#));
    for element in ["@e1", r#"textbox "Note""#] {
        assert_eq!(arc.run(&["browser", "type", element], b"").status.code(), Some(2));
    }
    run(&["fill", r#"textbox "Note"=a=b"#]);
    run(&["type", "c"]);
    let added = run(&["click", r#"button "Add""#]);
    assert!(added.lines().any(|line| line.starts_with('+') && line.contains("a=bc")), "{added}");
    run(&["drag", "heading", "--x", "1", "--y", "9", "--path", "40,9", "--path=-5,9", "--view", "none"]);
    run(&["click", "checkbox", "--count", "3", "--keys", "Shift"]);
    run(&["expect", r#"checkbox checked (in "a=bc")"#, "--count", "1", "--clean"]);

    tab.folder.write(
        "steps.json",
        r#"[{"action": "reload"}, {"action": "expect", "on": "checkbox", "seconds": 0.2}]"#,
    );
    let failed = arc.run(&["browser", "steps", &tab.folder.join("steps.json").to_string_lossy()], b"");
    let said = String::from_utf8(failed.stderr).unwrap();
    assert!(
        failed.status.code() == Some(1) && said.contains("step 2") && !said.contains("arc_browser"),
        "{said}"
    );
}
