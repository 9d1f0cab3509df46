//! The operator's edits reach a running target, and nothing else does.

use std::fs;
use std::os::unix::fs::symlink;

use arc_core::Access;
use arc_core::tools::RestartTarget;
use arc_tests::preview::Web;
use arc_tests::probe::{ABSENT, Probe};
use arc_tests::{Fixture, Folder, eventually};

use super::sealed;

/// Returns when the target has all that was done before, since edits arrive in order.
async fn caught_up(fixture: &Fixture, probe: Probe) {
    for _ in 0..2 {
        let mark = fastrand::u64(..).to_string();
        fixture.folder.write("mark", &mark);
        probe.until_it_reads("mark", &format!("ok {mark}")).await;
    }
}

#[tokio::test]
async fn every_kind_of_save_arrives() {
    let fixture = sealed(&[("a.js", "first and long"), ("old/b.js", "b"), ("run.sh", "echo ran")]).await;
    let (work, probe) = (&fixture.folder, Probe::start(&fixture, "web").await);
    work.write("a.js", "in place");
    probe.until_it_reads("a.js", "ok in place").await;
    work.write(".a.js.swap", "by rename");
    fs::rename(work.join(".a.js.swap"), work.join("a.js")).unwrap();
    probe.until_it_reads("a.js", "ok by rename").await;
    work.write("deep/er/näme, with: signs.js", "c");
    probe.until_it_reads("deep/er/näme, with: signs.js", "ok c").await;

    fs::rename(work.join("old"), work.join("renamed")).unwrap();
    probe.until_it_reads("renamed/b.js", "ok b").await;
    work.write("renamed/b.js", "still followed");
    probe.until_it_reads("renamed/b.js", "ok still followed").await;
    assert_eq!(probe.ask("names", "old"), ABSENT);

    fs::remove_file(work.join("a.js")).unwrap();
    work.write("a.js/index.js", "a folder now");
    probe.until_it_reads("a.js/index.js", "ok a folder now").await;
    fs::remove_dir_all(work.join("deep")).unwrap();
    symlink("renamed/b.js", work.join("deep")).unwrap();
    probe.until_it_reads("deep", "ok still followed").await;
    fs::set_permissions(work.join("run.sh"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    eventually("it may be run", async || probe.ask("shell", "./run.sh") == "ok ran\n").await;
}

#[tokio::test]
async fn a_checkout_arrives_with_the_hidden_files_that_it_tracks() {
    let fixture = sealed(&[("a.js", "main"), ("gone/b.js", "b"), (".gitignore", "*.log\n")]).await;
    let work = &fixture.folder;
    work.commit("Main");
    work.git(&["switch", "-qc", "next"]);
    work.git(&["rm", "-qr", "gone"]);
    for (path, text) in [("a.js", "next"), (".babelrc", "{}"), (".gitignore", "*.log\ndist/\n")] {
        work.write(path, text);
    }
    work.commit("Next");
    work.git(&["switch", "-q", "main"]);
    work.write("debug.log", "dummy");

    let probe = Probe::start(&fixture, "web").await;
    work.git(&["switch", "-q", "next"]);
    for (path, answer) in [("a.js", "ok next"), (".babelrc", "ok {}"), ("gone/b.js", ABSENT)] {
        probe.until_it_reads(path, answer).await;
        assert_eq!(probe.read("debug.log"), ABSENT);
    }
    work.git(&["switch", "-q", "main"]);
    for (path, answer) in [("a.js", "ok main"), (".babelrc", ABSENT), ("gone/b.js", "ok b")] {
        probe.until_it_reads(path, answer).await;
    }
}

#[tokio::test]
async fn what_is_denied_hidden_or_ignored_stays_out_when_it_is_made_later() {
    let fixture = sealed(&[(".gitignore", "*.log\n"), ("notes/a.txt", "a"), ("b.txt", "b")]).await;
    fixture.room.update(|settings| settings.deny = vec!["private/".into(), "*.pem".into()]).await.unwrap();
    let (work, probe) = (&fixture.folder, Probe::start(&fixture, "web").await);
    let later = ["key.pem", "new/key.pem", "new/private/pay.csv", ".env", "new/.env", "debug.log"];
    later.into_iter().for_each(|path| work.write(path, "dummy"));
    fs::rename(work.join("notes"), work.join("private")).unwrap();
    caught_up(&fixture, probe).await;
    for path in later.into_iter().chain(["notes/a.txt", "private/a.txt"]) {
        assert_eq!(probe.read(path), ABSENT, "{path}");
    }

    work.write(".gitignore", "b.txt\n");
    probe.until_it_reads("b.txt", ABSENT).await;
    probe.until_it_reads("debug.log", "ok dummy").await;
}

#[tokio::test]
async fn an_edit_replaces_what_the_target_has_put_in_its_way_and_goes_through_no_link() {
    let outside = Folder::with(&[("kept.txt", "kept")]);
    let paths = ["link.txt", "src/kept.txt", "pipe.txt", "folder.txt"];
    let fixture = sealed(&paths.map(|path| (path, "old"))).await;
    let (probe, to) = (Probe::start(&fixture, "web").await, outside.path().display());
    let script = format!(
        "rm -r *.txt src; ln -s {to}/kept.txt link.txt; ln -s {to} src; mkfifo pipe.txt; mkdir -p folder.txt/in"
    );
    assert_eq!(probe.ask("shell", script), "ok ");
    for path in paths {
        fixture.folder.write(path, "new");
        probe.until_it_reads(path, "ok new").await;
    }
    assert_eq!(fs::read_to_string(outside.join("kept.txt")).unwrap(), "kept");
}

#[tokio::test]
async fn a_subfolder_of_a_repository_obeys_the_rules_above_it() {
    let top = Folder::with(&[(".gitignore", "*.log\n"), ("web/.eslintrc", "{}"), ("api/main.py", "dummy")]);
    top.write("web/probe.py", fs::read(arc_tests::probe::folder(&[]).join("probe.py")).unwrap());
    top.commit("Start");
    top.write("web/debug.log", "dummy");
    top.write("web/private/pay.csv", "dummy");
    let outer = Fixture::new(top);
    let probe = Probe::start_in(&outer.neighbour(outer.folder.join("web"), Access::Sealed).await).await;
    assert_eq!(probe.ask("names", "."), "ok .eslintrc private probe.py");
    assert_eq!(probe.ask("names", ".."), "ok web");

    outer.room.update(|settings| settings.deny.push("web/private/".into())).await.unwrap();
    assert_eq!(probe.ask("names", "."), "ok .eslintrc probe.py");
}

#[tokio::test]
async fn the_log_says_that_new_dependencies_need_a_restart() {
    let fixture = sealed(&[]).await;
    let probe = Probe::start(&fixture, "web").await;
    fixture.folder.write("node_modules/left/index.js", "left");
    let line = "[arc] node_modules is new, and enters the seal when the server is restarted";
    eventually("the log said so", async || fixture.logs().contains(&line.into())).await;
    fixture.agent.call(RestartTarget::new("web")).await.unwrap();
    assert_eq!(probe.read("node_modules/left/index.js"), "ok left");
}
