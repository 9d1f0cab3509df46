//! Runs as JUnit XML, which CI services read.

use super::markup::escaped;
use super::run::Run;
use crate::error::Error;

/// JUnit XML with a test case for each run, or with one that has an error if running was refused.
pub fn junit(outcome: Result<&[Run], &Error>) -> String {
    let runs = outcome.unwrap_or_default();
    let refused = outcome.err().map(|error| {
        let cause = element("error", error, error.message(), &error.worded());
        format!(
            "    <testcase classname=\"arc.flow\" name=\"arc flow run\" time=\"0\">\n{cause}    </testcase>\n"
        )
    });
    let (failures, errors) = (runs.iter().filter(|run| !run.passed).count(), usize::from(refused.is_some()));
    let time = seconds(runs.iter().map(|run| run.ms).sum());
    let totals = format!(
        r#"name="arc flows" tests="{}" failures="{failures}" errors="{errors}" time="{time}""#,
        runs.len() + errors
    );
    let cases: String = runs.iter().map(case).chain(refused).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  <testsuite {totals}>\n{cases}  </testsuite>\n</testsuites>\n"
    )
}

fn case(run: &Run) -> String {
    let failure = run.failure().map(|error| {
        let step = run.steps.last().map(|step| format!(" ({})", step.line())).unwrap_or_default();
        let parts: Vec<_> =
            run.failure_parts().iter().map(|(heading, text)| format!("{heading}:\n{text}")).collect();
        let first_line = error.message().lines().next().unwrap_or_default();
        element("failure", error, &format!("{}{step}: {first_line}", run.verdict()), &parts.join("\n\n"))
    });
    let steps = run.steps.iter().zip(1..).map(|(step, number)| {
        let image = step.artifact_id.as_ref().map(|id| format!(", artifact {id}")).unwrap_or_default();
        let change = step.comparison.as_ref().map(|found| format!(", {found}")).unwrap_or_default();
        format!("{number}. {}: {}{image}{change}\n", step.line(), if step.ok { "ok" } else { "failed" })
    });
    format!(
        "    <testcase classname=\"arc.flow\" name=\"{}\" time=\"{}\">\n{}      <system-out>{}</system-out>\n    </testcase>\n",
        escaped(&run.name),
        seconds(run.ms),
        failure.unwrap_or_default(),
        escaped(&steps.collect::<String>()),
    )
}

fn element(tag: &str, error: &Error, message: &str, body: &str) -> String {
    format!(
        "      <{tag} type=\"{}\" message=\"{}\">{}</{tag}>\n",
        error.code(),
        escaped(message),
        escaped(body)
    )
}

fn seconds(ms: u64) -> String {
    format!("{}.{:03}", ms / 1000, ms % 1000)
}
