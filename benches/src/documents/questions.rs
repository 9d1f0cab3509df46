//! What everyday questions about a folder of notes cost a model.

use std::collections::HashMap;

use arc_core::tools::{LinkDirection, ListFiles, ListLinks, SearchText, Sort, Tool};
use arc_tests::tokens;

use super::Subject;
use crate::{Bound, Figure, Row, Setup, median};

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

    let pages = most_linked(&subject, 10);
    let costs: Vec<_> =
        pages.iter().map(|path| cost(&subject, ListLinks::new(LinkDirection::In).path(path))).collect();
    rows.push(row("What links to a page, the median of the 10 most linked", median(costs.clone()), 300));
    rows.push(row("The same, the worst", costs.into_iter().max().unwrap(), 300));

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

fn most_linked(subject: &Subject, count: usize) -> Vec<String> {
    let (mut counts, mut request) = (HashMap::<_, usize>::new(), Some(ListLinks::new(LinkDirection::In)));
    while let Some(page) = request.map(|request| subject.call(request)) {
        page.links
            .into_iter()
            .filter_map(|link| link.resolved)
            .for_each(|path| *counts.entry(path).or_default() += 1);
        request = page.next_cursor.map(|cursor| ListLinks::new(LinkDirection::In).cursor(cursor));
    }
    let mut pages: Vec<_> =
        counts.into_iter().map(|(path, count)| (std::cmp::Reverse(count), path)).collect();
    pages.sort();
    pages.into_iter().take(count).map(|(_, path)| path).collect()
}
