//! A state directory whose database has gone, gone back in time, or is busy.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use arc_core::tools::{RegisterTarget, UiCommand};
use arc_core::{Access, Code, Error, Host};
use arc_tests::cli::Cli;
use arc_tests::{Folder, eventually, free_port, listening, static_server};

use crate::support::*;

const LOSSES: [fn(&Path); 3] = [
    |state| fs::write(state.join("arc.db"), "").unwrap(),
    |state| fs::remove_file(state.join("arc.db")).unwrap(),
    |state| {
        ["arc.db", "arc.db-journal", ".lock"]
            .iter()
            .for_each(|name| fs::remove_file(state.join(name)).unwrap())
    },
];

#[tokio::test]
async fn a_lost_database_is_refused_and_nothing_is_changed() {
    for (lose, has_image) in LOSSES.into_iter().flat_map(|lose| [(lose, true), (lose, false)]) {
        let state = Folder::empty();
        let fixture = lasting(&state);
        fixture.room.update(|settings| settings.deny.push("private/".into())).await.unwrap();
        if has_image {
            put(&fixture.agent, png(0)).await;
        }
        lose(state.path());
        assert_eq!(fixture.room.verify_artifacts().await.unwrap_err().code(), Code::Storage);
        drop(fixture.host);

        let before = survey(state.path());
        for builder in [Host::builder().state_dir(state.path()), Host::builder().settings_from(state.path())]
        {
            let refusal = builder.build().unwrap_err();
            assert!(
                refusal.code() == Code::Storage && refusal.hint().unwrap().contains("restore arc.db"),
                "{refusal}"
            );
        }
        assert_eq!(survey(state.path()), before);

        let mut cli = Cli::new(fixture.folder.path());
        cli.home = state.path().to_owned();
        for words in [&["ls"][..], &["doctor"], &["artifact", "verify"]] {
            assert_eq!(cli.json(words, b"").error().map(Error::code), Some(Code::Storage), "{words:?}");
        }
    }
}

#[tokio::test]
async fn images_that_a_restored_backup_does_not_know_are_set_aside() {
    let (state, backup) = (Folder::empty(), Folder::empty());
    let fixture = lasting(&state);
    let older = put(&fixture.agent, png(0)).await;
    fs::copy(state.join("arc.db"), backup.join("arc.db")).unwrap();
    let newer = put(&fixture.agent, png(1)).await;
    fs::rename(backup.join("arc.db"), state.join("arc.db")).unwrap();
    assert_eq!(fixture.room.artifacts().await.unwrap_err().code(), Code::Storage);

    let fixture = restart(fixture, &state);
    assert_eq!(fixture.room.artifacts().await.unwrap(), [older]);
    assert_eq!(fs::read(state.join("unclaimed").join(newer.path.file_name().unwrap())).unwrap(), png(1));
}

#[tokio::test]
async fn junk_in_the_lock_neither_blocks_nor_loosens_it() {
    for junk in ["4711\n".to_owned(), "not a database ".repeat(1000)] {
        let state = Folder::with(&[(".lock", &junk)]);
        let fixture = lasting(&state).full().await;
        fixture.agent.call(UiCommand::preview_file(state.join(".lock").to_str().unwrap())).await.unwrap();
        assert_eq!(Host::builder().state_dir(state.path()).build().unwrap_err().code(), Code::StateLocked);
        let mut cli = Cli::new(fixture.folder.path());
        cli.home = state.path().to_owned();
        assert_eq!(cli.json(&["daemon", "start"], b"").error().map(Error::code), Some(Code::StateLocked));
    }
}

/// On one thread, so this also shows that saving does not hold up the runtime.
#[tokio::test]
async fn a_downgrade_takes_effect_while_its_saving_still_waits() {
    let (state, port) = (Folder::empty(), free_port());
    let fixture = lasting(&state).full().await;
    fixture
        .agent
        .call(RegisterTarget::new("web", fixture.folder.path(), static_server(port), port))
        .await
        .unwrap();
    let script = "import sqlite3, sys
db = sqlite3.connect('arc.db')
db.execute('BEGIN EXCLUSIVE')
print(flush=True)
sys.stdin.read()";
    let mut command = Command::new("python3");
    command.args(["-c", script]).current_dir(state.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut blocker = command.spawn().unwrap();
    BufReader::new(blocker.stdout.take().unwrap()).lines().next().unwrap().unwrap();

    let release = async {
        eventually("the server is gone", async || !listening(port)).await;
        blocker.wait().unwrap();
    };
    let earlier = fixture.room.update(|settings| settings.budget = Some(500));
    let (earlier, downgrade, ()) =
        tokio::join!(biased; earlier, fixture.room.set_access(Access::Safe), release);
    earlier.and(downgrade).unwrap();
    let settings = restart(fixture, &state).room.settings();
    assert_eq!((settings.access, settings.budget), (Access::Safe, Some(500)));
}
