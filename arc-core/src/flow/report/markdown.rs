//! The report as Markdown with its images beside it, for a pull request.

use std::path::{Path, PathBuf};

use super::{REMOVED, Report, STALE, caveats, minute, screenshots, write};
use crate::error::Result;
use crate::flow::markup::{code_block, code_span};
use crate::flow::run::{FlowStatus, Run, RunStep};
use crate::store::Receipt;
use crate::text::counted;

const FILE: &str = "report.md";

impl Report {
    /// Writes `report.md` and its images into a folder, which is made if need be. Returns the file's path.
    pub fn write_markdown(&self, folder: impl AsRef<Path>) -> Result<PathBuf> {
        let mut writer = Writer { report: self, folder: folder.as_ref(), blocks: Vec::new() };
        writer.blocks.push(format!("## Evidence for {}", code_span(&self.title)));
        writer.blocks.push(format!("{}. Reported by Arc at {}.", self.tally(), minute(&self.created_at)));
        writer.blocks.extend((!self.flows.is_empty()).then(|| overview(&self.flows)));
        self.runs().try_for_each(|run| writer.run(run))?;
        writer.other_receipts()?;
        let file = folder.as_ref().join(FILE);
        write(&file, (writer.blocks.join("\n\n") + "\n").as_bytes()).map(|()| file)
    }
}

struct Writer<'a> {
    report: &'a Report,
    folder: &'a Path,
    blocks: Vec<String>,
}

impl Writer<'_> {
    fn run(&mut self, run: &Run) -> Result<()> {
        self.blocks.push(format!("### {} {}", code_span(&run.name), run.verdict()));
        let commit =
            run.short_commit().map(|(commit, more)| format!(", on commit {}{more}", code_span(commit)));
        self.blocks.push(format!(
            "It took {}, at {}{}.",
            run.seconds(),
            minute(&run.created_at),
            commit.unwrap_or_default()
        ));
        self.blocks.extend(run.reuse().map(|reuse| format!("Targets {reuse}.")));
        self.blocks.extend(run.stale.then(|| format!("> **Stale.** {STALE}")));
        let line = |(step, number): (&RunStep, usize)| {
            format!("{number}. {}{}", code_span(&step.line()), if step.ok { "" } else { " **failed**" })
        };
        let steps: Vec<_> = run.steps.iter().zip(1..).map(line).collect();
        self.blocks.extend((!steps.is_empty()).then(|| steps.join("\n")));
        for (heading, text) in run.failure_parts() {
            self.blocks.extend([format!("**{heading}**"), code_block(&text)]);
        }
        run.steps
            .iter()
            .zip(1..)
            .filter(|(step, _)| step.artifact_id.is_some())
            .try_for_each(|(step, number)| self.screenshot(step, number))
    }

    fn screenshot(&mut self, step: &RunStep, number: usize) -> Result<()> {
        let title = match &step.alt {
            Some(alt) => format!("**Step {number}**, {}", code_span(alt)),
            None => format!("**Step {number}**, the page when it failed"),
        };
        let Some(after) = self.report.screenshot(step.artifact_id.as_ref()) else {
            self.blocks.push(format!("{title}. {REMOVED}"));
            return Ok(());
        };
        let change = step.comparison.as_ref().map(|found| {
            let regions: Vec<_> = found.regions.iter().map(ToString::to_string).collect();
            let regions =
                if regions.is_empty() { String::new() } else { format!(" ({})", regions.join("; ")) };
            format!(" Against the last passing run, {found}{regions}.")
        });
        self.blocks.push(format!("{title}.{}{}", change.unwrap_or_default(), warnings(after)));
        let before =
            self.report.screenshot(step.compared_with.as_ref()).filter(|_| step.changed_pixels() > Some(0));
        self.blocks.push(match before {
            Some(before) => format!(
                "| Before | After |\n|---|---|\n| {} | {} |",
                self.image(before, "Before")?,
                self.image(after, "After")?
            ),
            None => self.image(after, &format!("The page at step {number}"))?,
        });
        Ok(())
    }

    fn other_receipts(&mut self) -> Result<()> {
        let Report { receipts, omitted_receipts, .. } = self.report;
        if !receipts.is_empty() {
            self.blocks.push(
                "### Other images\n\nThese belong to no run, so nothing says which code they show.".into(),
            );
        }
        for receipt in receipts {
            let (alt, agent, time) =
                (code_span(&receipt.alt), code_span(&receipt.agent), minute(&receipt.created_at));
            self.blocks.push(format!("Saved by {agent} at {time}: {alt}.{}", warnings(receipt)));
            self.blocks.extend(receipt.description.as_deref().map(code_block));
            self.blocks.push(self.image(receipt, &receipt.artifact_id)?);
        }
        self.blocks.extend(
            (*omitted_receipts > 0)
                .then(|| format!("{} left out.", counted(*omitted_receipts, "older image"))),
        );
        Ok(())
    }

    /// Copies an image under its hash, so that an unchanged one keeps its name from report to report.
    fn image(&self, receipt: &Receipt, label: &str) -> Result<String> {
        let bytes = match receipt.read() {
            Ok(bytes) => bytes,
            Err(error) => return Ok(format!("Not shown: {}.", error.message())),
        };
        let ending: String = receipt
            .media_type
            .trim_start_matches("image/")
            .chars()
            .filter(char::is_ascii_alphanumeric)
            .collect();
        let name = format!("{:.16}.{ending}", receipt.sha256);
        write(&self.folder.join(&name), &bytes).map(|()| format!("![{label}]({name})"))
    }
}

fn warnings(receipt: &Receipt) -> String {
    match &caveats(receipt)[..] {
        [] => String::new(),
        caveats => {
            format!(" Note: {}.", caveats.iter().map(|text| code_span(text)).collect::<Vec<_>>().join(", "))
        }
    }
}

fn overview(flows: &[FlowStatus]) -> String {
    // A bar ends a cell even in a code span.
    let cell = |text: &str| code_span(text).replace('|', "\\|");
    let row = |FlowStatus { name, last_run, .. }: &FlowStatus| match last_run {
        None => format!("\n| {} | never run | | | |", cell(name)),
        Some(run) => format!(
            "\n| {} | {} {} | {} | {} | {} |",
            cell(name),
            if run.passed { "✅" } else { "❌" },
            run.verdict(),
            if run.stale { "⚠️ stale" } else { "fresh" },
            screenshots(run),
            run.short_commit().map_or("none".into(), |(commit, more)| code_span(commit) + more),
        ),
    };
    format!(
        "| Flow | Verdict | Evidence | Screenshots | Commit |\n|---|---|---|---|---|{}",
        flows.iter().map(row).collect::<String>()
    )
}
