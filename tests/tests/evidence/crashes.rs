//! SIGKILL and a full disk. Each test runs itself again as the process that suffers them.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use arc_core::tools::{PutArtifact, Receipt};
use arc_core::{Access, Code, Host, Room};
use arc_tests::{Folder, succeed};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::support::*;

const VICTIM: &str = "ARC_TEST_VICTIM";

/// In the second process, the folder that the first made for it.
fn victims_folder() -> Option<PathBuf> {
    env::var_os(VICTIM).map(PathBuf::from)
}

/// With SIGXFSZ ignored, a write past the limit on file size fails as one to a full disk does.
fn this_test_again(folder: &Path) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", r#"trap "" XFSZ; exec "$@""#, "sh"]).arg(env::current_exe().unwrap());
    command.args(["--exact", thread::current().name().unwrap(), "--nocapture"]).env(VICTIM, folder);
    command
}

fn open(folder: &Path) -> (Host, Room) {
    let host = host_in(&folder.join("state"));
    let room = host.room(folder).unwrap();
    (host, room)
}

/// Prints each receipt that is to last, and each budget, once the call has returned.
async fn write_until_killed(folder: &Path) {
    let (_host, room) = open(folder);
    let (agent, start) = (room.agent("victim"), room.settings().budget.unwrap_or_default());
    println!("\nready");
    for n in start + 1..start + 5000 {
        room.update(|settings| settings.budget = Some(n)).await.unwrap();
        println!("budget {n}");
        let request = PutArtifact::new(png_of_size(n, 100_000), "Kept").request_id(n.to_string());
        println!("receipt {}", serde_json::json!(agent.call(request).await.unwrap().data));
        let passing = put(&agent, png_of_size(n + n % 2 * 1_000_000, 100_000)).await;
        room.remove_artifact(&passing.artifact_id).await.unwrap();
    }
}

/// What the victim had printed when it was killed.
fn kill_at_random(folder: &Path) -> String {
    let mut victim = this_test_again(folder).stdout(Stdio::piped()).spawn().unwrap();
    let mut output = BufReader::new(victim.stdout.take().unwrap());
    assert!(output.by_ref().lines().any(|line| line.unwrap() == "ready"));
    thread::sleep(Duration::from_micros(fastrand::u64(..60_000)));
    victim.kill().unwrap();
    victim.wait().unwrap();
    let mut printed = String::new();
    output.read_to_string(&mut printed).unwrap();
    printed.truncate(printed.rfind('\n').unwrap_or_default());
    printed
}

#[tokio::test]
async fn what_was_returned_survives_sigkill_at_any_moment() {
    if let Some(folder) = victims_folder() {
        return write_until_killed(&folder).await;
    }
    let folder = Folder::empty();
    let (mut returned, mut budget, mut kills) = (Vec::<Receipt>::new(), None, 0);
    while kills < 40 || returned.len() < 10 {
        kills += 1;
        for line in kill_at_random(folder.path()).lines() {
            match line.split_once(' ').unwrap() {
                ("budget", n) => budget = n.parse().ok(),
                (_, receipt) => returned.push(serde_json::from_str(receipt).unwrap()),
            }
        }
        let reader = Host::builder().settings_from(folder.join("state")).build().unwrap();
        let peeked = reader.room(folder.path()).unwrap().settings().budget;
        assert!(peeked >= budget);

        let (_host, room) = open(folder.path());
        assert_eq!(room.settings().budget, peeked);
        let kept = room.artifacts().await.unwrap();
        assert!(returned.iter().all(|receipt| kept.contains(receipt)));
        assert_eq!(room.verify_artifacts().await.unwrap().problems, []);
        let owned: std::collections::HashSet<_> = kept.iter().map(|receipt| &receipt.path).collect();
        assert_eq!(blob_count(&folder.join("state")), owned.len(), "something was not swept up");
    }
}

#[tokio::test]
async fn a_reader_sees_the_last_commit_behind_a_half_written_one() {
    let folder = Folder::empty();
    let (host, room) = open(folder.path());
    room.update(|settings| settings.deny.push("private/".into())).await.unwrap();
    drop(host);
    // With so small a cache, SQLite writes to the database before the commit.
    let script = "import os, sqlite3
db = sqlite3.connect('state/arc.db')
db.execute('PRAGMA cache_size = 1')
db.execute('UPDATE rooms SET settings = ?', ['{}'])
db.executemany('INSERT INTO rooms VALUES (?, ?, ?)', [(str(n), bytes(4000), '{}') for n in range(200)])
os._exit(0)";
    succeed(Command::new("python3").args(["-c", script]).current_dir(folder.path()));
    assert!(fs::metadata(folder.join("state/arc.db")).unwrap().len() > 400_000);

    let before = survey(folder.path());
    let reader = Host::builder().settings_from(folder.join("state")).build().unwrap();
    assert_eq!(reader.rooms().iter().map(|room| room.settings().deny).collect::<Vec<_>>(), [["private/"]]);
    assert_eq!(survey(folder.path()), before);
    assert_eq!(open(folder.path()).1.settings().deny, ["private/"]);
}

fn limit_files_to(bytes: Option<u64>) {
    let maximum = getrlimit(Resource::Fsize).maximum;
    setrlimit(Resource::Fsize, Rlimit { current: bytes.or(maximum), maximum }).unwrap();
}

async fn fill_the_disk(folder: &Path) {
    let ((host, room), state) = (open(folder), folder.join("state"));
    let agent = room.agent("victim");
    room.set_access(Access::Full).await.unwrap();
    let mut kept = vec![put(&agent, png(0)).await];

    // First the image does not fit, and then the receipt.
    limit_files_to(Some(fs::metadata(state.join("arc.db")).unwrap().len()));
    let large = PutArtifact::new(png_of_size(1, 1 << 20), "Large").request_id("large");
    assert_eq!(agent.call(large.clone()).await.unwrap_err().code(), Code::Storage);
    let refusal = loop {
        match agent.call(PutArtifact::new(png(kept.len()), "Wordy").description("w".repeat(2000))).await {
            Ok(reply) => kept.insert(0, reply.data),
            Err(refusal) => break refusal,
        }
    };
    assert_eq!(refusal.code(), Code::Storage);
    assert_eq!(room.artifacts().await.unwrap(), kept);
    assert_eq!((blob_count(&state), room.timeline().len()), (kept.len(), kept.len()));
    room.remove_artifact(&kept.remove(0).artifact_id).await.unwrap();

    limit_files_to(Some(0));
    assert_eq!(room.set_access(Access::Safe).await.unwrap_err().code(), Code::Storage);
    assert_eq!(room.settings().access, Access::Safe);
    let unsaved = host.room(&state).unwrap();

    limit_files_to(None);
    kept.insert(0, agent.call(large).await.unwrap().data);
    let late = put(&unsaved.agent("victim"), png(0)).await;
    drop(host);
    let (host, room) = open(folder);
    assert_eq!(room.artifacts().await.unwrap(), kept);
    assert_eq!(room.verify_artifacts().await.unwrap().problems, []);
    assert_eq!(host.room_by_id(unsaved.id()).unwrap().artifacts().await.unwrap(), [late]);
}

#[tokio::test]
async fn a_full_disk_gives_storage_and_harms_nothing() {
    if let Some(folder) = victims_folder() {
        return fill_the_disk(&folder).await;
    }
    let folder = Folder::empty();
    succeed(&mut this_test_again(folder.path()));
    assert!(folder.join("state/arc.db").exists(), "the second process ran no test");
}
