//! The operations on flows and reports.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Fields, Outcome};
use crate::blocking;
use crate::tools::Reply;

pub(super) async fn remove(mut fields: Fields<'_>) -> Outcome {
    let name: String = fields.required("name")?;
    fields.room().await?.remove_flow(&name).await?;
    Ok(Reply::new(format!("removed {name} with its runs and their screenshots"), Value::Null))
}

pub(super) async fn runs(mut fields: Fields<'_>) -> Outcome {
    let name: String = fields.required("name")?;
    let runs = fields.room().await?.runs(&name).await?;
    let lines: Vec<_> = (runs.iter())
        .map(|run| {
            format!(
                "{}  {}  {}  {}",
                run.run_id,
                run.created_at,
                if run.stale { "stale" } else { "fresh" },
                run.verdict()
            )
        })
        .collect();
    Ok(Reply::new(
        if lines.is_empty() { format!("{name} has never run") } else { lines.join("\n") },
        json!({ "runs": runs }),
    ))
}

/// `data` is the report. It is also written to the file `html` and the folder `markdown`, if those are given.
pub(super) async fn report(mut fields: Fields<'_>) -> Outcome {
    let (html, markdown) = (fields.optional::<PathBuf>("html")?, fields.optional::<PathBuf>("markdown")?);
    let report = fields.room().await?.report().await?;
    blocking::run(move || {
        html.iter().try_for_each(|file| report.write_html(file))?;
        markdown.map(|folder| report.write_markdown(folder)).transpose()?;
        Ok(Reply::new(report.tally(), json!(report)))
    })
    .await
}
