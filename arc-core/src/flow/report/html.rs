//! The report as one HTML file that loads nothing.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};

use super::{REMOVED, Report, STALE, caveats, minute, screenshots, write};
use crate::compare::Comparison;
use crate::error::Result;
use crate::flow::markup::escaped;
use crate::flow::run::{FlowStatus, Run, RunStep};
use crate::store::Receipt;
use crate::text::counted;

const STYLE: &str = include_str!("report.css");
const SCRIPT: &str = include_str!("report.js");

impl Report {
    /// The report as one page with its images in it. It reads them, which blocks.
    pub fn to_html(&self) -> String {
        let script_hash = STANDARD.encode(Sha256::digest(SCRIPT));
        let policy = format!(
            "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{script_hash}'"
        );
        let (title, tally, time) = (escaped(&self.title), self.tally(), escaped(&minute(&self.created_at)));
        let runs: String = self.runs().map(|run| self.section(run)).collect();
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"{policy}\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <link rel=\"icon\" href=\"data:,\">\n<title>{title}: {tally}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n\
             <header><h1>Evidence for {title}</h1><p>{tally}. <span class=\"quiet\">Reported by Arc at {time}.</span></p></header>\n\
             <main>\n{}{runs}{}</main>\n<script>{SCRIPT}</script>\n</body>\n</html>\n",
            overview(&self.flows),
            self.other_receipts(),
        )
    }

    /// Writes [`to_html`](Self::to_html) to a file, and makes the folders on the way to it.
    pub fn write_html(&self, file: impl AsRef<Path>) -> Result<()> {
        write(file.as_ref(), self.to_html().as_bytes())
    }

    fn section(&self, run: &Run) -> String {
        let commit = run
            .short_commit()
            .map(|(commit, more)| format!(", on commit <code>{}</code>{more}", escaped(commit)));
        let mut remarks =
            if run.stale { format!("<p class=\"notice\">{STALE}</p>\n") } else { String::new() };
        remarks.extend(
            run.reuse().map(|reuse| format!("<p class=\"quiet\">Targets {}.</p>\n", escaped(&reuse))),
        );
        let steps: String = run.steps.iter().map(|step| self.step(run, step)).collect();
        let start = if run.steps.is_empty() { failure(run) } else { String::new() };
        let rest = match run.total_steps.saturating_sub(run.steps.len()) {
            0 => String::new(),
            left => format!("<p class=\"quiet\">{} not reached.</p>\n", counted(left, "step")),
        };
        format!(
            "<section id=\"{}\">\n<h2>{} {}</h2>\n<p class=\"quiet\">It {} in {}, at {}{}.</p>\n{remarks}{start}<ol>\n{steps}</ol>\n{rest}</section>\n",
            escaped(&run.run_id),
            escaped(&run.name),
            badges(run),
            run.verdict(),
            run.seconds(),
            escaped(&minute(&run.created_at)),
            commit.unwrap_or_default(),
        )
    }

    fn step(&self, run: &Run, step: &RunStep) -> String {
        let (after, before) =
            (self.screenshot(step.artifact_id.as_ref()), self.screenshot(step.compared_with.as_ref()));
        let picture = match (after, before, &step.comparison) {
            (None, ..) if step.artifact_id.is_none() => String::new(),
            (None, ..) => format!("<p class=\"quiet\">{REMOVED}</p>"),
            (Some(after), Some(before), Some(found)) if found.changed_pixels > 0 => {
                before_and_after(before, after, found)
            }
            (Some(after), _, Some(found)) => {
                figure(after, &format!("Against the last passing run, {found}."))
            }
            (Some(after), ..) if step.ok => figure(after, "No earlier passing run has this screenshot."),
            (Some(after), ..) => figure(after, "The page when the step failed."),
        };
        let (class, mark, cause) =
            if step.ok { ("ok", "✓", String::new()) } else { ("bad", "✗ failed", failure(run)) };
        format!(
            "<li class=\"{class}\"><p class=\"step\"><b>{}</b> <code>{}</code> <span class=\"mark\">{mark}</span></p>{cause}{picture}</li>\n",
            escaped(&step.action),
            escaped(&step.summary),
        )
    }

    fn other_receipts(&self) -> String {
        if self.receipts.is_empty() {
            return String::new();
        }
        let one = |receipt: &Receipt| {
            let description = receipt.description.as_ref().map(|text| format!("<p>{}</p>", escaped(text)));
            let saved = format!("Saved by {} at {}.", receipt.agent, minute(&receipt.created_at));
            format!(
                "<h3>{}</h3>{}{}\n",
                escaped(&receipt.alt),
                description.unwrap_or_default(),
                figure(receipt, &saved)
            )
        };
        let rest = match self.omitted_receipts {
            0 => String::new(),
            more => format!("<p class=\"quiet\">{} left out.</p>\n", counted(more, "older image")),
        };
        format!(
            "<section>\n<h2>Other images</h2>\n<p class=\"quiet\">These belong to no run, so nothing says which code they show.</p>\n{}{rest}</section>\n",
            self.receipts.iter().map(one).collect::<String>()
        )
    }
}

fn overview(flows: &[FlowStatus]) -> String {
    let row = |FlowStatus { name, last_run, .. }: &FlowStatus| match last_run {
        None => format!(
            "<tr><th scope=\"row\">{}</th><td colspan=\"4\" class=\"quiet\">never run</td></tr>\n",
            escaped(name)
        ),
        Some(run) => format!(
            "<tr><th scope=\"row\"><a href=\"#{}\">{}</a></th><td>{}</td><td>{} of {}</td><td>{}</td><td>{}</td></tr>\n",
            escaped(&run.run_id),
            escaped(name),
            badges(run),
            run.steps.iter().filter(|step| step.ok).count(),
            run.total_steps,
            screenshots(run),
            run.short_commit()
                .map_or("none".into(), |(commit, more)| format!("<code>{}</code>{more}", escaped(commit))),
        ),
    };
    if flows.is_empty() {
        return String::new();
    }
    format!(
        "<div class=\"overview\"><table>\n<thead><tr><th>Flow</th><th>Verdict</th><th>Steps done</th><th>Screenshots</th><th>Commit</th></tr></thead>\n\
         <tbody>\n{}</tbody>\n</table></div>\n",
        flows.iter().map(row).collect::<String>()
    )
}

fn badges(run: &Run) -> String {
    let words = [if run.passed { "passed" } else { "failed" }, if run.stale { "stale" } else { "fresh" }];
    words.map(|word| format!("<span class=\"badge {word}\">{word}</span>")).join(" ")
        + if run.mocked { " <span class=\"badge stale\">with mocks</span>" } else { "" }
}

fn failure(run: &Run) -> String {
    let part = |(heading, text): &(String, String)| {
        format!("<h3>{}</h3><pre>{}</pre>", escaped(heading), escaped(text))
    };
    format!("<div class=\"failure\">{}</div>", run.failure_parts().iter().map(part).collect::<String>())
}

fn figure(receipt: &Receipt, remark: &str) -> String {
    format!("<figure>{}{}</figure>", image(receipt, ""), caption(receipt, remark))
}

/// The earlier image lies over the later one, and the slider says how much of it shows.
fn before_and_after(before: &Receipt, after: &Receipt, found: &Comparison) -> String {
    let (width, height) = (before.width.max(after.width), before.height.max(after.height));
    let share = |part: u32, whole: u32| format!("{:.3}%", f64::from(part) * 100.0 / f64::from(whole));
    let sized =
        |receipt: &Receipt| image(receipt, &format!(" style=\"width: {}\"", share(receipt.width, width)));
    let boxes = found.regions.iter().map(|region| {
        let (left, top) = (share(region.x, width), share(region.y, height));
        let (across, down) = (share(region.width, width), share(region.height, height));
        format!("<span class=\"region\" style=\"left: {left}; top: {top}; width: {across}; height: {down}\"></span>")
    });
    format!(
        "<figure class=\"comparison\" style=\"max-width: {width}px\"><div class=\"controls\"><span>Before</span>\
         <label><input type=\"checkbox\" checked> Mark changes</label><span>After</span>\
         <input type=\"range\" value=\"50\" aria-label=\"How much of the earlier image shows\"></div>\
         <div class=\"stage\" style=\"aspect-ratio: {width} / {height}\"><div>{}</div><div class=\"before\">{}</div>{}</div>{}</figure>",
        sized(after),
        sized(before),
        boxes.collect::<String>(),
        caption(after, &format!("Against the passing run of {}, {found}.", minute(&before.created_at))),
    )
}

/// An image that no longer has its receipt's hash is not shown.
fn image(receipt: &Receipt, attributes: &str) -> String {
    match receipt.read() {
        Ok(bytes) => format!(
            "<img alt=\"{}\" width=\"{}\" height=\"{}\"{attributes} src=\"data:{};base64,{}\">",
            escaped(&receipt.alt),
            receipt.width,
            receipt.height,
            escaped(&receipt.media_type),
            STANDARD.encode(bytes),
        ),
        Err(error) => format!("<p class=\"notice\">Not shown: {}.</p>", escaped(error.message())),
    }
}

fn caption(receipt: &Receipt, remark: &str) -> String {
    let caveats: String = caveats(receipt)
        .iter()
        .map(|text| format!(" <span class=\"badge stale\">{}</span>", escaped(text)))
        .collect();
    let page =
        receipt.page.as_ref().map(|page| format!("{} “{}” · ", page.url, page.title)).unwrap_or_default();
    let details = format!("{page}{} · SHA-256 {}", receipt.artifact_id, receipt.sha256);
    format!("<figcaption>{}{caveats}<small>{}</small></figcaption>", escaped(remark), escaped(&details))
}
