//! Time and memory on a large folder.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use arc_core::tools::{LinkDirection, ListFiles, ListLinks, SearchDocuments, SearchText};
use arc_tests::Folder;

use super::peers::Tantivy;
use super::stopwatch::Stopwatch;
use super::{Section, Subject, sections};
use crate::Bound::AtMost;
use crate::Figure::{Bytes, Time};
use crate::{
    Bound, Row, Setup, children_cpu_time, cpu_time, median, percentile, race, race_by, resident_bytes,
    run_quietly, timed,
};

const QUERY: &str = "create a named pipe";
const TEXT: &str = "CreateNamedPipe";
const QUERIES: usize = 1000;
const HITS: usize = 8;
const ROUNDS: usize = 15;

/// Memory is measured first, before anything else has left free space in the heap.
pub fn speed(setup: &Setup) -> Vec<Row> {
    let corpus = setup.corpus("win32");
    let paths =
        run_quietly(Command::new("rg").args(["--files", "--sort=path", "--iglob=*.md"]).current_dir(&corpus));
    // The benchmark edits a file, so it works on copies.
    let (tenth, whole) =
        (Sample::copy(&corpus, paths.lines().step_by(10)), Sample::copy(&corpus, paths.lines()));
    let (small, large) = (Cold::start(&tenth), Cold::start(&whole));
    let scale = whole.bytes as f64 / tenth.bytes as f64;
    let scaled = "a tenth of the folder, scaled up";
    let mut rows = vec![
        Row::new(
            "Memory, warm, with links and front matter",
            Bytes(large.memory),
            "the folder",
            Bytes(whole.bytes),
            AtMost(1.5),
        ),
        Row::new(
            "Memory, warm",
            Bytes(large.memory),
            scaled,
            Bytes((small.memory as f64 * scale) as u64),
            AtMost(1.2),
        ),
        Row::new(
            "CPU of a cold search",
            Time(large.cpu),
            scaled,
            Time(small.cpu.mul_f64(scale)),
            AtMost(1.2),
        ),
    ];
    rows.extend(beside_ripgrep(setup, &large.subject, whole.folder.path()));
    rows.push(after_an_edit(&large, &whole.folder, paths.lines().step_by(3000)));
    rows
}

pub fn ranking(setup: &Setup) -> Vec<Row> {
    beside_tantivy(&setup.corpus("win32"))
}

struct Sample {
    folder: Folder,
    bytes: u64,
}

impl Sample {
    fn copy<'a>(corpus: &Path, paths: impl Iterator<Item = &'a str>) -> Self {
        let (folder, mut bytes) = (Folder::empty(), 0);
        for path in paths {
            let content = std::fs::read(corpus.join(path)).unwrap();
            bytes += content.len() as u64;
            folder.write(path, content);
        }
        Self { folder, bytes }
    }
}

/// What a new host's first search took: walking, reading, parsing and indexing. The memory is
/// read once every link has been parsed too.
struct Cold {
    subject: Subject,
    wall: Duration,
    cpu: Duration,
    memory: u64,
}

impl Cold {
    fn start(sample: &Sample) -> Self {
        let (subject, before) = (Subject::new(sample.folder.path()), resident_bytes(std::process::id()));
        let ((_, cpu), wall) = timed(|| cpu_timed(|| subject.call(SearchDocuments::new(QUERY))));
        assert!(subject.call(ListLinks::new(LinkDirection::In)).total > 0);
        assert!(subject.call(ListFiles::new().conditions(["ms.topic=reference"])).total > 0);
        Self { subject, wall, cpu, memory: resident_bytes(std::process::id()).saturating_sub(before) }
    }
}

fn cpu_timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = cpu_time();
    (work(), cpu_time() - start)
}

fn beside_ripgrep(setup: &Setup, subject: &Subject, folder: &Path) -> Vec<Row> {
    let (arc, home) = (setup.arc(), Folder::empty());
    let mut rg = || drop(run_quietly(Command::new("rg").args(["-F", "-n", TEXT]).arg(folder)));
    let command = |words: [&str; 2]| {
        run_quietly(Command::new(&arc).args(words).current_dir(folder).env("ARC_HOME", home.path()))
    };
    let [ripgrep, documents, text, any_case, process] = race(
        ROUNDS,
        [
            &mut rg,
            &mut || assert_eq!(subject.call(SearchDocuments::new(QUERY)).hits.len(), HITS),
            &mut || assert!(subject.call(SearchText::new(TEXT)).total > 0),
            &mut || assert!(subject.call(SearchText::new(TEXT).ignore_case(true)).total > 0),
            &mut || assert!(command(["grep", TEXT]).contains(TEXT)),
        ],
    );
    let mut search = || assert!(command(["search", QUERY]).contains("pipe"));
    let [ours, theirs] = race_by(children_cpu_time, 5, [&mut search, &mut rg]).map(Time);
    let row = |what, time, bound| Row::new(what, Time(time), "`rg -F`", Time(ripgrep), bound);
    vec![
        row("A warm `search_documents` call", documents, AtMost(0.05)),
        row("A warm `search_text` call", text, AtMost(0.2)),
        row("The same with `ignore_case`", any_case, Bound::None),
        row("`arc grep` with no daemon", process, AtMost(1.2)),
        Row::new("CPU of `arc search` with no daemon", ours, "`rg -F`", theirs, AtMost(8.0)),
    ]
}

fn after_an_edit<'a>(cold: &Cold, folder: &Folder, paths: impl Iterator<Item = &'a str>) -> Row {
    let edit = |(number, path): (usize, &str)| {
        let (word, old) = (format!("edited{number}"), std::fs::read(folder.join(path)).unwrap());
        folder.write(path, [&old, &b"\n\n"[..], word.as_bytes()].concat());
        let (found, time) = timed(|| cold.subject.call(SearchDocuments::new(word)));
        assert_eq!(found.hits[0].path, path);
        time
    };
    let time = median(paths.enumerate().map(edit).collect());
    Row::new("The first call after one edit", Time(time), "the cold build", Time(cold.wall), AtMost(0.02))
}

/// Listing the folder has Arc read and split it, so neither side's build includes that.
fn beside_tantivy(folder: &Path) -> Vec<Row> {
    let subject = Subject::new(folder);
    let sections = sections(&subject, folder);
    let (_, ours) = cpu_timed(|| subject.call(SearchDocuments::new(QUERY)));
    let (mut tantivy, theirs) =
        cpu_timed(|| Tantivy::build(sections.iter().map(|section| section.text.as_str())));
    let mut rows = vec![Row::new("Index build CPU", Time(ours), "tantivy", Time(theirs), AtMost(0.5))];
    let stopwatch = Stopwatch::install();
    for (what, lengths) in [("1 to 3 words", 1..=3), ("sentences", 8..=20)] {
        let mut measure = |query: &String| {
            let (_, whole) = timed(|| subject.call(SearchDocuments::new(query).limit(HITS)));
            [whole, stopwatch.take(), timed(|| tantivy.search(query, HITS)).1]
        };
        let tries: Vec<_> =
            queries(&sections, lengths).iter().map(|query| [query; 3].map(&mut measure)).collect();
        let [whole, scoring, theirs] = [0, 1, 2].map(|which| {
            // The best of three, since a p99 would otherwise measure the machine's other work.
            let best = tries.iter().filter_map(|three| three.iter().map(|times| times[which]).min());
            Time(percentile(best.collect(), 99))
        });
        rows.push(Row::new(format!("Scoring p99, {what}"), scoring, "tantivy", theirs, AtMost(1.0)));
        rows.push(Row::new("The whole call's p99", whole, "tantivy's scoring", theirs, Bound::None));
    }
    rows
}

/// Runs of plain words from the folder's own prose.
fn queries(sections: &[Section], lengths: std::ops::RangeInclusive<usize>) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(1);
    let query = || {
        let lines: Vec<_> = random.choice(sections)?.text.lines().collect();
        let words: Vec<_> = random.choice(lines)?.split(' ').collect();
        let run = random.choice(words.windows(random.clone().usize(lengths.clone())))?;
        let is_plain = |word: &&str| {
            !word.is_empty() && word.trim_end_matches(['.', ',']).chars().all(char::is_alphabetic)
        };
        (run.iter().all(is_plain) && run.iter().any(|word| word.len() > 3)).then(|| run.join(" "))
    };
    std::iter::repeat_with(query).flatten().take(QUERIES).collect()
}
