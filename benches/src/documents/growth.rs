//! Files of the largest size, each made of what costs a parser most.

use arc_tests::Folder;
use arc_tests::cli::Cli;

use crate::{Bound, Figure, Row, Setup};

const BYTES: usize = 33_000_000;
const PIECES: [&str; 5] = ["[", "# a\n", "[[a]] ", "#a ", "| 1 | GET /items |\n"];

pub fn run(setup: &Setup) -> Vec<Row> {
    let measure = |piece: &str| {
        let (folder, text) = (Folder::empty(), piece.repeat(BYTES / piece.len()) + "---\n");
        folder.write("a.md", &text);
        let cli = Cli::of(setup.arc(), folder.path());
        cli.text(&["daemon", "start"]);
        for words in
            [&["search", "a"][..], &["ls", "--where", "tags"], &["grep", "-c", "a"], &["links", "--in"]]
        {
            cli.text(words);
        }
        let peak = Figure::Bytes(peak_bytes(cli.daemon_pid().unwrap()));
        let what =
            format!("The daemon's peak memory with one file of `{}`", piece.trim().replace('|', r"\|"));
        Row::new(what, peak, "the file", Figure::Bytes(text.len() as u64), Bound::AtMost(10.0))
    };
    PIECES.map(measure).into()
}

fn peak_bytes(pid: u32) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    kibibytes.trim_end_matches("kB").trim().parse::<u64>().unwrap() << 10
}
