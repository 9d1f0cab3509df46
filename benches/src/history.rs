//! The history, mostly as whole processes, beside `git` on the same repository.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use arc_core::Scope;
use arc_core::history::Repository;
use arc_tests::cli::Cli;
use arc_tests::history::{blamed, documents, git_blame, git_log, git_search, logged, searched};
use arc_tests::{Folder, repository_root, tokens};
use serde_json::{Value, json};

use crate::{Bound, Figure, Row, Setup, median, percentile, race, run_quietly, timed};

/// In a handful of commits, so that both programs must go through the whole history.
const RARE_WORD: &str = "Kleene";
/// The corpora have only `.md` files, and each further pattern would slow Git down.
const PATHSPEC: &str = "*.md";
const LOGGED_FILES: usize = 12;
const BLAMED_FILES: usize = 130;

pub fn logs(setup: &Setup) -> Vec<Row> {
    let (cli, own) = (rfcs(setup), clone(repository_root()));
    let mut rows = Vec::new();
    for (name, cli) in [("rfcs", &cli), ("Arc", &Cli::of(setup.arc(), own.path()))] {
        rows.extend(folder_log(name, cli));
        rows.extend(file_logs(name, cli));
    }
    assert_eq!(cli.daemon_pid(), None);
    rows
}

pub fn questions(setup: &Setup) -> Vec<Row> {
    let cli = rfcs(setup);
    let edited = clone(&cli.folder);
    let diffs = uncommitted(&Cli::of(setup.arc(), edited.path()));
    [month(&cli), paragraph(&cli)].into_iter().chain(diffs).collect()
}

/// What goes through the whole history.
pub fn walks(setup: &Setup) -> Vec<Row> {
    let cli = rfcs(setup);
    let mut rows = vec![search(&cli)];
    assert_eq!(cli.daemon_pid(), None);
    cli.text(&["daemon", "start"]);
    rows.extend(paging(&cli));
    rows.push(search_agreement(&cli));
    rows
}

fn rfcs(setup: &Setup) -> Cli {
    Cli::of(setup.arc(), &setup.corpus("rfcs"))
}

/// Packed, as it would come from a server.
fn clone(source: &Path) -> Folder {
    let folder = Folder::empty();
    folder.git(&["clone", "-q", "--no-local", source.to_str().unwrap(), "."]);
    folder
}

/// Files spread evenly through the listing, without the hidden ones.
fn sample(cli: &Cli, count: usize) -> Vec<String> {
    let files = run_quietly(&mut git(&cli.folder, &["ls-files", PATHSPEC, ":!.*"]));
    files.lines().step_by(files.lines().count().div_ceil(count)).map(String::from).collect()
}

fn git(folder: &Path, words: &[&str]) -> Command {
    let mut git = Command::new("git");
    git.current_dir(folder).env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1").args(words);
    git
}

fn compare(cli: &Cli, rounds: usize, ours: &[&str], theirs: &[&str]) -> [Duration; 2] {
    let run = |mut command: Command| drop(run_quietly(&mut command));
    race(rounds, [&mut || run(cli.command(ours)), &mut || run(git(&cli.folder, theirs))])
}

fn timing(what: impl Into<String>, peer: &str, [ours, theirs]: [Duration; 2], at_most: f64) -> Row {
    Row::new(what, Figure::Time(ours), peer, Figure::Time(theirs), Bound::AtMost(at_most))
}

/// The times of the command, of the library in this process, and of Git.
fn log_times(cli: &Cli, rounds: usize, path: &str, theirs: &[&str]) -> [Duration; 3] {
    let run = |mut command: Command| drop(run_quietly(&mut command));
    let mut library = || {
        let repository = Repository::open(Scope::new(&cli.folder).unwrap()).unwrap();
        assert!(repository.log().path(path).take(20).map(Result::unwrap).count() > 0);
    };
    race(
        rounds,
        [&mut || run(cli.command(&["log", path])), &mut library, &mut || run(git(&cli.folder, theirs))],
    )
}

fn folder_log(name: &str, cli: &Cli) -> [Row; 2] {
    let [command, library, git] = log_times(cli, 50, ".", &["log", "-20", "--", PATHSPEC]);
    [("command", command), ("library", library)]
        .map(|(way, ours)| timing(format!("{name}: folder log, by the {way}"), "`git log`", [ours, git], 1.0))
}

fn file_logs(name: &str, cli: &Cli) -> Vec<Row> {
    let time = |file: String| log_times(cli, 7, &file, &["log", "-20", "--follow", "--", &file]);
    let mut times: Vec<_> =
        sample(cli, LOGGED_FILES).into_iter().chain(["README.md".into()]).map(time).collect();
    let mut rows = Vec::new();
    for (ours, way) in ["command", "library"].into_iter().enumerate() {
        times.sort_by(|a, b| a[ours].div_duration_f64(a[2]).total_cmp(&b[ours].div_duration_f64(b[2])));
        for (which, index) in [("median", times.len() / 2), ("worst", times.len() - 1)] {
            let what = format!("{name}: file log, by the {way}, the {which} of {} files", times.len());
            rows.push(timing(what, "`git log --follow`", [times[index][ours], times[index][2]], 1.0));
        }
    }
    rows
}

pub fn blame(setup: &Setup) -> Vec<Row> {
    let cli = &rfcs(setup);
    let (files, mut times) = (sample(cli, BLAMED_FILES), [Duration::ZERO; 2]);
    let (mut ours, mut theirs, mut reformatted) = (Vec::new(), Vec::new(), Vec::new());
    for file in &files {
        let [arc, git] = compare(cli, 1, &["blame", "--all", file], &["blame", file]);
        times = [times[0] + arc, times[1] + git];
        ours.extend(blamed(cli.data(&["blame", "--all", file])["ranges"].as_array().unwrap()));
        theirs.extend(git_blame(&cli.folder, file));
        reformatted.extend(only_reformatted(&cli.folder, file));
    }
    let [our_rest, their_rest] = [&ours, &theirs].map(|lines| {
        lines
            .iter()
            .zip(&reformatted)
            .filter(|(_, skip)| !**skip)
            .map(|(line, _)| line.clone())
            .collect::<Vec<_>>()
    });
    let all = format!("Of their {} lines, those blamed on the same commit", theirs.len());
    let rest = format!("Of the {} that Git credits to no mere reformatting", their_rest.len());
    vec![
        timing(format!("Blame of {} whole files", files.len()), "`git blame`", times, 1.0),
        agreement(all, &ours, &theirs, Bound::None),
        agreement(rest, &our_rest, &their_rest, Bound::AtLeast(0.95)),
    ]
}

/// For each line, whether the commit that Git blames changed no letter or digit of the whole file.
fn only_reformatted(folder: &Path, file: &str) -> Vec<bool> {
    let letters = |version: &str| {
        let mut text = run_quietly(&mut git(folder, &["show", &version.replacen(' ', ":", 1)]));
        text.retain(char::is_alphanumeric);
        text
    };
    let (mut verdicts, mut lines, mut fields) = (HashMap::new(), Vec::new(), Vec::new());
    let blame = run_quietly(&mut git(folder, &["blame", "--line-porcelain", file]));
    for line in blame.split_terminator('\n') {
        if !line.starts_with('\t') {
            fields.push(line);
            continue;
        }
        let field = |name: &str| fields.iter().find_map(|field| field.strip_prefix(name));
        let version = format!("{} {}", &fields[0][..40], field("filename ").unwrap());
        let judge = |version: &String| field("previous ").is_some_and(|old| letters(old) == letters(version));
        lines.push(*verdicts.entry(version).or_insert_with_key(judge));
        fields.clear();
    }
    lines
}

/// The tokens of a reply that is the whole answer.
fn cost(cli: &Cli, tool: &str, arguments: Value) -> usize {
    let reply = cli.json(&["call", tool, &arguments.to_string()], b"").into_result().unwrap();
    assert!(reply.data["next_cursor"].is_null(), "{tool} {arguments} needs a second call");
    tokens(&reply.text)
}

fn budget(what: impl Into<String>, ours: usize, peer: &str, theirs: usize) -> Row {
    Row::new(what, Figure::Tokens(ours), peer, Figure::Tokens(theirs), Bound::AtMost(1.0))
}

fn month(cli: &Cli) -> Row {
    let ours = cost(cli, "git_log", json!({"since": "2020-03-01", "until": "2020-03-31"}));
    budget("What changed in March 2020? One call", ours, "the limit", 2000)
}

/// Of each sampled file, the paragraph that has the most lines.
fn paragraph(cli: &Cli) -> Row {
    let ask = |path: String| {
        let (text, mut next) = (std::fs::read_to_string(cli.folder.join(&path)).unwrap(), 1);
        let paragraphs = text.split("\n\n").filter_map(|block| {
            let (start, count) = (next, block.split('\n').count());
            next += count + 1;
            block.starts_with(char::is_alphabetic).then_some((count, start))
        });
        let (count, start) = paragraphs.max()?;
        Some(cost(
            cli,
            "git_blame",
            json!({"path": path, "start_line": start, "end_line": start + count - 1}),
        ))
    };
    let costs: Vec<_> = sample(cli, BLAMED_FILES).into_iter().filter_map(ask).collect();
    let what =
        format!("Who wrote this paragraph? The longest of each of {} files, 95th percentile", costs.len());
    budget(what, percentile(costs, 95), "the limit", 200)
}

/// The changes are the last ten merges', undone in the index and left in the folder.
fn uncommitted(cli: &Cli) -> [Row; 2] {
    run_quietly(&mut git(&cli.folder, &["reset", "-q", "--intent-to-add", "HEAD~10"]));
    let theirs = tokens(&run_quietly(&mut git(&cli.folder, &["diff"])));
    [("", false), (" By words", true)].map(|(how, words)| {
        let (mut arguments, mut ours) = (json!({"words": words}), 0);
        loop {
            let mut page =
                cli.json(&["call", "git_diff", &arguments.to_string()], b"").into_result().unwrap();
            ours += tokens(&page.text);
            arguments["cursor"] = page.data["next_cursor"].take();
            if arguments["cursor"].is_null() {
                break budget(
                    format!("What have I changed since the last commit?{how}"),
                    ours,
                    "`git diff`",
                    theirs,
                );
            }
        }
    })
}

fn search(cli: &Cli) -> Row {
    let found = cli.data(&["history", RARE_WORD]);
    assert!(
        found["commits"] != json!([]) && found["next_cursor"].is_null(),
        "{RARE_WORD} is not rare: {found}"
    );
    let theirs = ["log", "-G", RARE_WORD, "--", PATHSPEC];
    let times = compare(cli, 5, &["history", RARE_WORD], &theirs);
    timing("`search_history` for a rare word, the whole history", "`git log -G`", times, 0.5)
}

/// The commits of each page, and how long it took.
fn pages(cli: &Cli, tool: &str, mut arguments: Value) -> (Vec<Value>, Vec<Duration>) {
    let (mut commits, mut times) = (Vec::new(), Vec::new());
    loop {
        let (mut page, time) = timed(|| cli.data(&["call", tool, &arguments.to_string()]));
        commits.append(page["commits"].as_array_mut().unwrap());
        times.push(time);
        arguments["cursor"] = page["next_cursor"].take();
        if arguments["cursor"].is_null() {
            return (commits, times);
        }
    }
}

fn paging(cli: &Cli) -> [Row; 3] {
    let (commits, times) = pages(cli, "git_log", json!({}));
    // The pages of one pass, since the daemon would answer a repeated first page from the walk that it remembers.
    let [first, last] =
        [&times[..times.len() / 10], &times[times.len() * 9 / 10..]].map(|tenth| median(tenth.to_vec()));
    let what = format!("Paging with the daemon, the last tenth of {} pages", times.len());

    let (ours, theirs) = (logged(&commits), git_log(&cli.folder, &[], &documents("")));
    let hashes = |lines: &[String]| {
        lines.iter().map(|line| line.split('|').take(5).collect()).collect::<Vec<String>>()
    };
    let same_commits = format!("Of {} commits, the same in the same place", theirs.len());
    [
        timing(what, "the first tenth", [last, first], 1.0),
        agreement(same_commits, &hashes(&ours), &hashes(&theirs), Bound::AtLeast(1.0)),
        agreement("With the same files and renames too", &ours, &theirs, Bound::None),
    ]
}

fn search_agreement(cli: &Cli) -> Row {
    const COMMON_WORD: &str = "lifetime elision";
    let (commits, _) = pages(cli, "search_history", json!({"text": COMMON_WORD}));
    let theirs = git_search(&cli.folder, COMMON_WORD, &[], &documents(""));
    // Arc also finds what merges did, and searches the branches that they discarded.
    let ours = searched(&commits);
    let shared: Vec<_> = ours.iter().filter(|line| theirs.contains(line)).cloned().collect();
    let what =
        format!("Of Git's {} changed lines with a text, those among Arc's {}", theirs.len(), ours.len());
    agreement(what, &shared, &theirs, Bound::None)
}

fn agreement(what: impl Into<String>, ours: &[String], theirs: &[String], bound: Bound) -> Row {
    let differences: Vec<_> = ours.iter().zip(theirs).filter(|(ours, theirs)| ours != theirs).collect();
    for (ours, theirs) in differences.iter().take(5) {
        eprintln!("arc: {ours:.400}\ngit: {theirs:.400}");
    }
    let same = ours.len().min(theirs.len()) - differences.len();
    let percent = 100.0 * same as f64 / ours.len().max(theirs.len()) as f64;
    Row::new(what, Figure::Percent(percent), "git", Figure::Percent(100.0), bound)
}
