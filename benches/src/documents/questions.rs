//! What everyday questions about a folder of notes cost a model.

use std::collections::BTreeSet;

use arc_core::tools::{LinkDirection, ListFiles, ListLinks, SearchText, Sort, Tool};
use arc_tests::tokens;

use super::Subject;
use crate::{Bound, Figure, Row, Setup, percentile};

/// From rare to common in the vault.
const MENTIONS: [&str; 5] = ["Mermaid", "Vim", "footnote", "Canvas", "plugin"];
/// The tags of the vault's front matter. One note has the first.
const TAGS: [&str; 3] = ["mobile", "insider", "desktop"];

pub fn run(setup: &Setup) -> Vec<Row> {
    let subject = Subject::new(&setup.corpus("vault").join("vault"));
    let row = |what: &str, cost, limit| {
        Row::new(what, Figure::Tokens(cost), "the limit", Figure::Tokens(limit), Bound::AtMost(1.0))
    };
    let latest = MENTIONS
        .map(|text| cost(&subject, SearchText::new(text).files_only(true).sort(Sort::Newest).limit(1)));
    let mut rows = vec![row(
        "The latest note that mentions a word, the worst of 5",
        latest.into_iter().max().unwrap(),
        150,
    )];

    let pages = linked(&subject);
    let costs: Vec<_> =
        pages.iter().map(|path| cost(&subject, ListLinks::new(LinkDirection::In).path(path))).collect();
    for (which, percent) in [("median", 50), ("95th percentile", 95), ("worst", 100)] {
        let what = format!("What links to a page, the {which} of {} pages", pages.len());
        rows.push(row(&what, percentile(costs.clone(), percent), 300));
    }

    for tag in TAGS {
        let request = ListFiles::new().headings(false).conditions([format!("tags={tag}")]);
        let what = format!("The notes with a tag that {} have", subject.call(request.clone()).total);
        rows.push(row(&what, cost(&subject, request), 300));
    }
    rows
}

fn cost(subject: &Subject, request: impl Tool) -> usize {
    tokens(&subject.runtime.block_on(subject.agent.call(request)).unwrap().text)
}

/// The pages that any other links to.
fn linked(subject: &Subject) -> BTreeSet<String> {
    let (mut pages, mut request) = (BTreeSet::new(), Some(ListLinks::new(LinkDirection::In)));
    while let Some(page) = request.map(|request| subject.call(request)) {
        pages.extend(page.links.into_iter().filter_map(|link| link.resolved));
        request = page.next_cursor.map(|cursor| ListLinks::new(LinkDirection::In).cursor(cursor));
    }
    pages
}
