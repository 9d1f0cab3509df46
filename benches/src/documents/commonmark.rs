//! The headings that `list_files` gives for each example of the CommonMark specification.

use arc_tests::Folder;
use serde_json::Value;

use super::Subject;
use crate::{Bound, Figure, Row, Setup};

pub(super) fn run(setup: &Setup) -> Vec<Row> {
    let spec = std::fs::read(setup.data.join("commonmark-spec.json")).unwrap();
    let (examples, folder): (Vec<Value>, _) = (serde_json::from_slice(&spec).unwrap(), Folder::empty());
    for (index, example) in examples.iter().enumerate() {
        folder.write(&format!("{index:04}.md"), example["markdown"].as_str().unwrap());
    }
    let mut agreeing = 0;
    for (file, example) in Subject::new(folder.path()).files().iter().zip(&examples) {
        let listed: Vec<_> =
            file.headings.iter().map(|heading| (heading.level, heading.text.clone())).collect();
        let expected = headings(example["html"].as_str().unwrap());
        if listed == expected {
            agreeing += 1;
        } else {
            eprintln!("CommonMark example {}: {listed:?}, not {expected:?}", example["number"]);
        }
    }
    let what = format!("CommonMark examples whose headings agree, of {}", examples.len());
    let share = Figure::Percent(100.0 * f64::from(agreeing) / examples.len() as f64);
    vec![Row::new(what, share, "the specification", Figure::Percent(100.0), Bound::AtLeast(1.0))]
}

/// The level and the text of each `<h1>` to `<h6>`.
fn headings(html: &str) -> Vec<(u8, String)> {
    let heading = |(at, _)| {
        let rest: &str = &html[at + 2..];
        let level = rest.get(..2)?.strip_suffix('>')?.parse().ok()?;
        let inner = rest[1..].split_once(&format!("</h{level}>"))?.0;
        let text: String = inner.split('<').filter_map(|piece| Some(piece.split_once('>')?.1)).collect();
        let entities = [("\n", " "), ("&quot;", "\""), ("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&")];
        Some((level, entities.iter().fold(text, |text, (from, to)| text.replace(from, to))))
    };
    html.match_indices("<h").filter_map(heading).collect()
}
