//! Whatever happens to the folder, the very next call sees it.

use std::fs;

use arc_core::{Agent, Code, Envelope, Host};
use arc_tests::{Calls, Fixture, Folder};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::{NONE, both_ways, fixture, holders, listed, padded};

#[tokio::test]
async fn files_come_change_move_and_go() {
    for Fixture { agent, folder, host: _host, .. } in both_ways(&[("a.md", "wombat")]) {
        assert_eq!(holders(&agent, "quokka").await, NONE);
        folder.write("new/deep/b.md", "quokka");
        assert_eq!(holders(&agent, "quokka").await, ["new/deep/b.md"]);
        fs::rename(folder.join("new"), folder.join("moved")).unwrap();
        assert_eq!(holders(&agent, "quokka").await, ["moved/deep/b.md"]);
        folder.write("moved/deep/c.md", "quokka");
        fs::rename(folder.join("moved/deep/b.md"), folder.join("a.md")).unwrap();
        assert_eq!(holders(&agent, "quokka").await, ["a.md", "moved/deep/c.md"]);
        folder.write("moved/.gitignore", "deep/");
        assert_eq!(holders(&agent, "quokka").await, ["a.md"]);
        folder.write("moved/deep/d.md", "quokka");
        fs::remove_file(folder.join("moved/.gitignore")).unwrap();
        fs::remove_file(folder.join("a.md")).unwrap();
        assert_eq!(holders(&agent, "quokka").await, ["moved/deep/c.md", "moved/deep/d.md"]);
    }
}

#[tokio::test]
async fn a_change_of_the_same_size_in_the_same_instant_is_seen() {
    for fx in both_ways(&[("a.md", "word000")]) {
        let modified = fs::metadata(fx.folder.join("a.md")).unwrap().modified().unwrap();
        for word in (1..60).map(|number| format!("word{number:03}")) {
            fx.folder.write("a.md", &word);
            fs::File::open(fx.folder.join("a.md")).unwrap().set_modified(modified).unwrap();
            assert_eq!(holders(&fx.agent, &word).await, ["a.md"]);
        }
    }
}

#[tokio::test]
async fn a_checkout_is_seen() {
    for fx in both_ways(&[("old/a.md", "wombat"), ("b.md", "wombat")]) {
        let first = fx.folder.commit("first");
        fx.folder.git(&["mv", "old", "new"]);
        fx.folder.write("b.md", "quokka");
        fx.folder.commit("second");
        assert_eq!(holders(&fx.agent, "wombat").await, ["new/a.md"]);
        fx.folder.git(&["checkout", "-q", &first]);
        assert_eq!(holders(&fx.agent, "wombat").await, ["b.md", "old/a.md"]);
    }
}

#[tokio::test]
async fn a_write_through_a_hard_link_is_seen() {
    let outside = Folder::empty();
    for (number, fx) in both_ways(&[("a.md", "old"), ("b.md", "old")]).into_iter().enumerate() {
        let other = outside.join(number.to_string());
        fs::hard_link(fx.folder.join("a.md"), &other).unwrap();
        assert_eq!(holders(&fx.agent, "quokka").await, NONE);
        fs::write(other, "quokka").unwrap();
        fs::hard_link(fx.folder.join("b.md"), fx.folder.join("c.md")).unwrap();
        fx.folder.write("c.md", "quokka");
        assert_eq!(holders(&fx.agent, "quokka").await, ["a.md", "b.md", "c.md"]);
    }
}

#[tokio::test]
async fn the_work_folder_may_be_replaced_or_deleted() {
    let fx = fixture(&[("top/work/a.md", "")]);
    let agent = fx.host.room(fx.folder.join("top/work")).unwrap().agent("a");
    assert_eq!(listed(&agent).await, ["a.md"]);
    fs::rename(fx.folder.join("top"), fx.folder.join("aside")).unwrap();
    fx.folder.write("top/work/b.md", "");
    assert_eq!(listed(&agent).await, ["b.md"]);
    fs::remove_dir_all(fx.folder.join("top/work")).unwrap();
    fx.folder.write("top/work/c.md", "");
    assert_eq!(listed(&agent).await, ["c.md"]);
    fs::remove_dir_all(fx.folder.join("top")).unwrap();
    let error = agent.refused("list_files", json!({})).await;
    assert_eq!(
        (error.code(), error.message()),
        (Code::NotFound, "the work folder has been moved or deleted")
    );
    fx.folder.write("top/work/d.md", "");
    assert_eq!(listed(&agent).await, ["d.md"]);
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn a_change_is_seen_after_the_kernel_has_dropped_events() {
    use std::io::Write;
    let fx = Fixture::new(padded(Folder::with(&[("a.md", "wombat")])));
    assert_eq!(holders(&fx.agent, "quokka").await, NONE);
    let queue: usize =
        fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap().trim().parse().unwrap();
    let mut logs = ["1.log", "2.log"].map(|name| fs::File::create(fx.folder.join(name)).unwrap());
    (0..=queue).for_each(|turn| logs[turn % 2].write_all(b".").unwrap());
    fx.folder.write("a.md", "quokka");
    fx.folder.write("new/b.md", "quokka");
    assert_eq!(holders(&fx.agent, "quokka").await, ["a.md", "new/b.md"]);
}

#[derive(Debug, Clone)]
enum Edit {
    Write(String, String),
    Remove(String),
    Rename(String, String),
    Ignore(&'static str, &'static str),
    Buffer(String, Option<String>),
    Deny(&'static str),
}

fn edit() -> impl Strategy<Value = Edit> {
    use prop::sample::select;
    let file = || "((a|b|a/b)/)?[xyz]\\.md";
    let place = || prop_oneof![file(), "a|b|a/b|\\.away"];
    let text = || "((# )?((launch|launched|river|TICKET-041[23]|東京|the) ){1,4}\n){0,5}";
    prop_oneof![
        5 => (file(), text()).prop_map(|(path, text)| Edit::Write(path, text)),
        1 => place().prop_map(Edit::Remove),
        2 => ("a|b|a/b|\\.away", "a|b|a/b|\\.away").prop_map(|(from, to)| Edit::Rename(from, to)),
        1 => (file(), file()).prop_map(|(from, to)| Edit::Rename(from, to)),
        1 => (select(&[".gitignore", "a/.gitignore"][..]), select(&["", "b/", "x.md", "!x.md"][..]))
            .prop_map(|(path, rule)| Edit::Ignore(path, rule)),
        2 => (file(), prop::option::of(text())).prop_map(|(path, text)| Edit::Buffer(path, text)),
        1 => select(&["none", "b/", "y.md"][..]).prop_map(Edit::Deny),
    ]
}

async fn answers(agent: &Agent) -> Vec<Envelope> {
    let mut answers = vec![agent.envelope("search_text", json!({"text": "launch", "path": "a"})).await];
    for query in ["launch river", "TICKET-0412 東京", "lanch"] {
        answers.push(agent.envelope("search_documents", json!({"query": query, "limit": 50})).await);
    }
    answers.push(agent.envelope("list_files", json!({})).await);
    answers
}

/// The operator's edits, which a fresh room must be given too.
async fn operate(room: &arc_core::Room, edit: &Edit) {
    match edit {
        // Refused while the path is denied, in both rooms alike.
        Edit::Buffer(path, Some(text)) => drop(room.open_buffer(path, text)),
        Edit::Buffer(path, None) => room.close_buffer(path).unwrap(),
        Edit::Deny(glob) => room.update(|settings| settings.deny = vec![glob.to_string()]).await.unwrap(),
        _ => {}
    }
}

async fn compare_with_fresh(watch: bool, rounds: Vec<Vec<Edit>>) {
    let fx = Fixture::on(Host::builder().watch_folders(watch).build().unwrap(), padded(Folder::empty()));
    answers(&fx.agent).await;
    for (round, edits) in rounds.iter().enumerate() {
        for edit in edits {
            let at = |path: &str| fx.folder.join(path);
            match edit {
                Edit::Write(path, text) => fx.folder.write(path, text),
                Edit::Ignore(path, rule) => fx.folder.write(path, rule),
                Edit::Remove(path) => {
                    drop(fs::remove_file(at(path)).or_else(|_| fs::remove_dir_all(at(path))))
                }
                Edit::Rename(from, to) => drop(fs::rename(at(from), at(to))),
                _ => operate(&fx.room, edit).await,
            }
        }
        let host = Host::builder().watch_folders(false).build().unwrap();
        let fresh = host.room(fx.folder.path()).unwrap();
        for edit in rounds[..=round].iter().flatten() {
            operate(&fresh, edit).await;
        }
        assert_eq!(answers(&fx.agent).await, answers(&fresh.agent("fresh")).await);
    }
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn an_updated_index_answers_exactly_as_a_fresh_one(
        watch in prop::bool::weighted(0.75),
        rounds in prop::collection::vec(prop::collection::vec(edit(), 1..4), 1..16),
    ) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(compare_with_fresh(watch, rounds));
    }
}
