use arc_core::tools::{Context, ContextReason};
use arc_tests::{Fixture, tokens};
use insta::assert_snapshot;

use crate::fixture;

fn notes() -> Fixture {
    fixture(&[
        ("plan.md", "# Plan\n\nThe launch is in March.\n"),
        ("open.md", "Saved.\n"),
        ("log.md", "# Costs\n\nLow.\n\n# Dates\n\nThe launch slipped.\n"),
    ])
}

#[tokio::test]
async fn attached_then_open_then_the_best_sections() {
    let fx = notes();
    fx.room.open_buffer("open.md", "Not saved.\n").unwrap();
    let request = Context::new("When is the launch, @alice? See @plan.md, @./plan.md and @gone.md.")
        .open_document("open.md");
    assert_snapshot!(fx.room.context("a", request).await.unwrap().text, @r"
    plan.md:1-3 (attached)
    1: # Plan
    2:
    3: The launch is in March.

    open.md:1-1 (open) (as in the editor)
    1: Not saved.

    log.md:5-7 (matches the question)
    5: # Dates
    6:
    7: The launch slipped.
    [left out gone.md: no such file]
    ");
}

#[tokio::test]
async fn with_the_folder_off_there_is_no_search() {
    let fx = notes();
    fx.room.update(|settings| settings.folder = false).await.unwrap();
    let context =
        fx.room.context("a", Context::new("launch @plan.md").open_document("open.md")).await.unwrap();
    let parts: Vec<_> = context.parts.iter().map(|part| (part.path.as_str(), part.reason)).collect();
    assert_eq!(parts, [("plan.md", ContextReason::Attached), ("open.md", ContextReason::Open)]);
    assert_snapshot!(fx.room.context("a", Context::new("launch")).await.unwrap().text,
        @"[no document is attached or open, and the room's folder is switched off]");
}

#[tokio::test]
async fn every_line_of_a_long_file_is_either_shown_once_or_said_to_be_left_out() {
    let section = |number| {
        format!("# Part {number}\n{}\n", if number == 900 { "A quokka." } else { "Some more words." })
    };
    let fx = fixture(&[("long.md", &(0..1000).map(section).collect::<String>()), ("short.md", "Short.\n")]);
    for budget in [300, 1000, 50_000] {
        fx.room.update(|settings| settings.budget = Some(budget)).await.unwrap();
        fx.room.new_turn();
        let context =
            fx.room.context("a", Context::new("quokka? @long.md").open_document("short.md")).await.unwrap();
        assert!(tokens(&context.text) <= budget.min(6000) && !context.text.ends_with("[cut]"));
        assert_eq!(fx.room.agents()[0].spent, tokens(&context.text));
        assert!(
            ["1802: A quokka.", "1: Short.", "[left out long.md:"]
                .iter()
                .all(|line| context.text.contains(line)),
            "{}",
            context.text
        );
        assert!(budget < 6000 || tokens(&context.text) >= 4500, "{} tokens", tokens(&context.text));

        let shown = context
            .parts
            .iter()
            .filter(|part| part.path == "long.md")
            .flat_map(|part| part.start_line..=part.end_line);
        let omitted = context.omitted.iter().flat_map(|gap| gap.start_line.unwrap()..=gap.end_line.unwrap());
        let mut lines: Vec<_> = shown.chain(omitted).collect();
        lines.sort();
        assert_eq!(lines, (1..=2000).collect::<Vec<_>>());
    }
}

#[tokio::test]
async fn a_file_that_fits_is_whole() {
    let fx = fixture(&[("a.md", &"Ten or so words about the launch are on this line.\n".repeat(350))]);
    let context = fx.room.context("a", Context::new("launch @a.md")).await.unwrap();
    assert_eq!((context.parts.len(), context.parts[0].end_line, context.omitted.len()), (1, 350, 0));
}
