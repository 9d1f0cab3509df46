//! Flows and runs in words.

use crate::error::{Error, Remedy};
use crate::flow::{FlowStatus, Run};
use crate::text::inline;
use crate::tools::Note;

/// One line of a list.
pub(super) fn status(FlowStatus { name, saved, last_run }: &FlowStatus) -> String {
    let origin = if *saved { "" } else { " (from a file)" };
    let Some(run) = last_run else { return format!("{name}: never run") };
    let minute = run.created_at.get(..16).unwrap_or_default();
    let commit = run.short_commit().map(|(commit, more)| format!(" on {commit}{more}")).unwrap_or_default();
    format!(
        "{name}{origin}: {}, {}, at {minute}Z{commit}",
        run.verdict(),
        if run.stale { "stale" } else { "fresh" }
    )
}

/// The verdicts come first and the failures next, so that the cap on a reply cuts neither before the rest.
pub(super) fn runs(runs: &[Run]) -> (String, Vec<Note>) {
    let verdict = |run: &Run| {
        format!(
            "{} {} in {}{}",
            run.name,
            run.verdict(),
            run.seconds(),
            if run.stale { ", and is stale" } else { "" }
        )
    };
    let mut lines: Vec<_> = runs.iter().map(verdict).collect();
    let (passed, failed): (Vec<_>, Vec<_>) = runs.iter().partition(|run| run.passed);
    for run in failed.iter().chain(&passed) {
        let details = details(run);
        lines.extend((runs.len() > 1 && !details.is_empty()).then(|| format!("\n{}:", run.name)));
        lines.extend(details);
    }
    let mut notes: Vec<_> =
        failed.iter().filter_map(|run| advice(&run.name, run.failure()?)).take(5).collect();
    notes.extend(runs.iter().find_map(Run::reuse).map(|reuse| {
        Note::new(reuse)
            .with_remedy(Remedy::advice("restart a server that keeps its data or does not reload its code"))
    }));
    if runs.is_empty() {
        notes.push(
            Note::new("this room has no flows")
                .with_remedy(Remedy::call("make one", "arc_flow").with("action", "save")),
        );
    } else if runs.iter().any(|run| run.stale) {
        notes.push(Note::new(
            "the flow or a file changed during the run; if a server writes that file, add it to .gitignore",
        ));
    }
    (lines.join("\n"), notes)
}

fn details(run: &Run) -> Vec<String> {
    let mut lines = Vec::new();
    for (step, number) in run.steps.iter().zip(1..) {
        let saved = step.artifact_id.as_ref().map(|id| format!("artifact {id}"));
        let change = step.compared_with.as_ref().zip(step.comparison.as_ref()).map(|(earlier, found)| {
            let regions: String = found.regions.iter().take(3).map(|region| format!("; {region}")).collect();
            format!(", compared with {earlier}: {found}{regions}")
        });
        match saved {
            _ if !step.ok => lines.push(format!(
                "step {number} failed: {}{}",
                step.line(),
                saved.map(|saved| format!(" (see {saved})")).unwrap_or_default()
            )),
            Some(saved) => lines.push(format!(
                "step {number} {}: {saved}{}",
                step.line(),
                change.as_deref().unwrap_or(", with no earlier pass to compare")
            )),
            None => {}
        }
    }
    for (heading, text) in run.failure_parts() {
        lines.push(format!("{}:", heading.to_lowercase()));
        lines.extend(text.lines().map(|line| format!("  {}", inline(&line.replace('\t', "  "), 500))));
    }
    lines
}

fn advice(name: &str, error: &Error) -> Option<Note> {
    // What would repeat the call is about an argument of the target or the step, and not of this tool.
    let remedies = error.remedies().iter().cloned().map(|mut remedy| {
        let Remedy::Repeat { arguments, .. } = &mut remedy else { return remedy };
        // A run always waits for its targets.
        arguments.shift_remove("wait_seconds");
        Remedy::advice(format!("{remedy} in the flow"))
    });
    let plain = error.remedies().is_empty().then_some(Remedy::advice(error.hint()?));
    Some(remedies.chain(plain).fold(Note::new(format!("{name} failed")), Note::with_remedy))
}
