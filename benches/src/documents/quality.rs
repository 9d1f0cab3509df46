//! How well the ranking finds what is relevant.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use arc_core::tools::SearchDocuments;
use arc_tests::Folder;
use serde_json::Value;

use super::peers::{Bm25, Tantivy};
use super::{Section, Subject, sections};
use crate::{Bound, Figure, Row, Setup};

const DEPTH: usize = 10;
const KNOWN_ITEMS: usize = 500;

/// A query, and the numbers of the texts that are relevant to it.
type Topic = (String, HashSet<usize>);

pub(super) fn cranfield(setup: &Setup) -> Vec<Row> {
    let source = setup.corpus("cranfield").join("cranfield");
    let (abstracts, folder) = (json_lines(&source.join("corpus.jsonl")), Folder::empty());
    let field = |record: &Value, name: &str| record[name].as_str().unwrap().to_owned();
    let texts: Vec<_> =
        abstracts.iter().map(|a| format!("# {}\n\n{}\n", field(a, "title"), field(a, "text"))).collect();
    texts.iter().enumerate().for_each(|(number, text)| folder.write(&format!("{number}.md"), text));

    let numbers: HashMap<_, _> = abstracts.iter().map(|a| field(a, "_id")).zip(0..).collect();
    let judgements = std::fs::read_to_string(source.join("qrels.tsv")).unwrap();
    let judgements: Vec<Vec<_>> = judgements.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    let topic = |query: &Value| {
        let relevant = judgements.iter().filter(|row| query["_id"] == row[0] && row[2] != "0");
        (field(query, "text"), relevant.map(|row| numbers[row[1]]).collect())
    };
    let topics: Vec<Topic> = json_lines(&source.join("queries.jsonl")).iter().map(topic).collect();

    let subject = Subject::new(folder.path());
    let arc = |query: &str| {
        let hits = subject.call(SearchDocuments::new(query).limit(DEPTH)).hits;
        hits.iter().map(|hit| hit.path.trim_end_matches(".md").parse().unwrap()).collect()
    };
    beside_peers("nDCG@10, Cranfield", &texts, &topics, ndcg, arc)
}

/// Each query is two words from the middle of one sentence, and that sentence's section is the item
/// to find. A run of kanji or of katakana stands in for a word.
pub(super) fn japanese(setup: &Setup) -> Vec<Row> {
    let folder = setup.corpus("rust-book-ja");
    let subject = Subject::new(&folder);
    let (sections, mut random) = (sections(&subject, &folder), fastrand::Rng::with_seed(1));
    let lines = sections
        .iter()
        .enumerate()
        .flat_map(|(number, s)| s.text.lines().skip(1).map(move |line| (number, line)));
    let mut lines: Vec<_> =
        lines.map(|(number, line)| (number, words(line))).filter(|(_, words)| words.len() >= 3).collect();
    random.shuffle(&mut lines);
    let topic = |(number, words): &(usize, Vec<&str>)| {
        (random.choose_multiple(words.iter().copied(), 2).join(" "), HashSet::from([*number]))
    };
    let topics: Vec<Topic> = lines.iter().take(KNOWN_ITEMS).map(topic).collect();

    let arc = |query: &str| {
        let hits = subject.call(SearchDocuments::new(query).limit(DEPTH)).hits;
        let holds = |section: &Section, path: &str, line| section.path == path && section.start_line <= line;
        hits.iter()
            .filter_map(|hit| sections.iter().rposition(|s| holds(s, &hit.path, hit.start_line)))
            .collect()
    };
    let texts: Vec<_> = sections.iter().map(|section| section.text.clone()).collect();
    beside_peers("Known-item MRR@10, Japanese", &texts, &topics, reciprocal_rank, arc)
}

fn words(line: &str) -> Vec<&str> {
    let kanji = line.split(|c| !matches!(c, '\u{4e00}'..='\u{9fff}'));
    let katakana = line.split(|c| !matches!(c, '\u{30a1}'..='\u{30fa}' | 'ー'));
    kanji.chain(katakana).filter(|word| word.chars().count() >= 2).collect()
}

fn beside_peers(
    what: &str,
    texts: &[String],
    topics: &[Topic],
    measure: fn(&[usize], &HashSet<usize>) -> f64,
    mut arc: impl FnMut(&str) -> Vec<usize>,
) -> Vec<Row> {
    let mean = |search: &mut dyn FnMut(&str) -> Vec<usize>| {
        let sum: f64 = topics.iter().map(|(query, relevant)| measure(&search(query), relevant)).sum();
        Figure::Score(sum / topics.len() as f64)
    };
    let texts = || texts.iter().map(String::as_str);
    let (ours, bm25, mut tantivy) = (mean(&mut arc), Bm25::build(texts()), Tantivy::build(texts()));
    vec![
        Row::new(
            what,
            ours,
            "the bm25 crate",
            mean(&mut |query| bm25.search(query, DEPTH)),
            Bound::AtLeast(1.0),
        ),
        Row::new(what, ours, "tantivy", mean(&mut |query| tantivy.search(query, DEPTH)), Bound::AtLeast(1.0)),
    ]
}

/// A text that is ranked twice, as two pieces, counts once.
fn ndcg(ranked: &[usize], relevant: &HashSet<usize>) -> f64 {
    let (gain, mut unseen) = (|rank: usize| 1.0 / (rank as f64 + 2.0).log2(), relevant.clone());
    let found: f64 =
        (0..).zip(ranked).filter(|(_, text)| unseen.remove(text)).map(|(rank, _)| gain(rank)).sum();
    found / (0..relevant.len().min(DEPTH)).map(gain).sum::<f64>()
}

fn reciprocal_rank(ranked: &[usize], relevant: &HashSet<usize>) -> f64 {
    ranked.iter().position(|text| relevant.contains(text)).map_or(0.0, |rank| 1.0 / (rank as f64 + 1.0))
}

fn json_lines(path: &Path) -> Vec<Value> {
    std::fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
