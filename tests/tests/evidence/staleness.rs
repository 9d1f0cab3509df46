//! When a run is stale. A run that fails before it needs a browser serves as well as any.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use arc_core::flow::{Flow, Run};
use arc_core::tools::{GoBack, ListFlows, Reload, RunFlow, SaveFlow};
use arc_tests::{Fixture, Folder, eventually};
use serde_json::json;

use crate::support::*;

async fn ran(fixture: &Fixture) -> Run {
    fixture.agent.call(SaveFlow::new("look").then(Reload::new())).await.unwrap();
    let run = fixture.room.run_flow("look").await.unwrap();
    assert!(!run.stale);
    run
}

async fn is_stale(fixture: &Fixture) -> bool {
    let reply = fixture.agent.call(ListFlows::new()).await.unwrap();
    assert!(!json!(reply).to_string().contains("salaries"), "an agent may not learn that name");
    reply.flows[0].last_run.as_ref().unwrap().stale
}

#[tokio::test]
async fn any_edit_makes_it_stale_and_undoing_that_makes_it_fresh() {
    let files = ["app.js", ".env.example", "private/salaries.csv", "build/committed.js", "deep/ü n/x"];
    let folder = Folder::with(&files.map(|path| (path, "one")));
    symlink("app.js", folder.join("link")).unwrap();
    folder.commit("Start");
    folder.write(".gitignore", "build/\n*.log\n");
    folder.write(".git/info/exclude", "scratch\n");
    folder.write(".ignore", "app.js\n");
    let commit = folder.commit("Ignore");
    folder.write("untracked.txt", "one");
    let fixture = Fixture::new(folder).full().await;
    fixture.room.update(|settings| settings.deny.push("private/".into())).await.unwrap();
    let run = ran(&fixture).await;
    assert_eq!((run.commit, run.uncommitted_changes), (Some(commit), Some(true)));

    let folder = &fixture.folder;
    let flips = async |what: &str, change: &dyn Fn(), undo: &dyn Fn()| {
        change();
        assert!(is_stale(&fixture).await, "{what}");
        undo();
        assert!(!is_stale(&fixture).await, "{what}, undone");
    };
    for path in files.into_iter().chain(["untracked.txt"]) {
        let (file, restore) = (folder.join(path), || folder.write(path, "one"));
        let unseen_edit = || {
            let time = file.metadata().unwrap().modified().unwrap();
            folder.write(path, "two");
            File::open(&file).unwrap().set_modified(time).unwrap();
        };
        flips(path, &unseen_edit, &restore).await;
        flips(path, &|| fs::remove_file(&file).unwrap(), &restore).await;
    }
    let rename = |from, to| fs::rename(folder.join(from), folder.join(to)).unwrap();
    let mode = |mode| fs::set_permissions(folder.join("app.js"), Permissions::from_mode(mode)).unwrap();
    let link =
        |to| fs::remove_file(folder.join("link")).and_then(|()| symlink(to, folder.join("link"))).unwrap();
    flips("a rename", &|| rename("app.js", "b.js"), &|| rename("b.js", "app.js")).await;
    flips("a mode", &|| mode(0o755), &|| mode(0o644)).await;
    flips("a link", &|| link("app.ts"), &|| link("app.js")).await;
    flips("a new file", &|| folder.write("new", ""), &|| fs::remove_file(folder.join("new")).unwrap()).await;

    ["build/out.js", "deep/server.log", "scratch"].iter().for_each(|path| folder.write(path, "ignored"));
    folder.commit("The same files");
    assert!(!is_stale(&fixture).await);

    // Each version of the index lays its entries out in its own way. Version 3 is for an intent to add.
    for (version, how) in [("2", "--verbose"), ("3", "--intent-to-add"), ("4", "--verbose")] {
        folder.git(&["update-index", "--index-version", version]);
        let add = || drop(folder.git(&["add", "--force", how, "build/out.js"]));
        flips("an ignored file that is staged", &add, &|| drop(folder.git(&["reset", "--quiet"]))).await;
    }

    for (content, changed) in [("one", false), ("two", true), ("one", false)] {
        folder.write("build/committed.js", content);
        assert_eq!(ran(&fixture).await.uncommitted_changes, Some(changed), "{content}");
    }
}

#[tokio::test]
async fn it_holds_with_no_repository_after_a_restart_and_with_the_state_in_the_folder() {
    let folder = Folder::with(&[("app.js", "one"), (".gitignore", "cache\n")]);
    let open = |folder: Folder| Fixture::on(host_in(&folder.join("state")), folder);
    // Only the times of a file that has been left alone for a while are trusted.
    let age =
        || folder.join(".gitignore").metadata().unwrap().modified().unwrap().elapsed().unwrap_or_default();
    eventually("the files had settled", async || age().as_secs() >= 4).await;
    let Fixture { host, folder, .. } = {
        let fixture = open(folder).full().await;
        assert_eq!(ran(&fixture).await.commit, None);
        fixture
    };
    drop(host);
    let fixture = open(folder);
    for (path, content, stale) in [("cache", "x", false), ("app.js", "two", true), ("app.js", "one", false)] {
        fixture.folder.write(path, content);
        assert_eq!(is_stale(&fixture).await, stale, "{path}: {content}");
    }
}

#[tokio::test]
async fn a_folder_that_its_repository_ignores_still_has_files() {
    let home = Folder::with(&[(".gitignore", "*\n"), ("site/app.js", "one")]);
    home.commit("Dotfiles");
    let host = arc_core::Host::builder().build().unwrap();
    let room = host.room(home.join("site")).unwrap();
    let fixture = Fixture { agent: room.agent("tester"), room, host, folder: home }.full().await;
    ran(&fixture).await;
    fixture.folder.write("site/app.js", "two");
    assert!(is_stale(&fixture).await);
}

#[tokio::test]
async fn changing_the_flow_or_its_file_makes_it_stale() {
    let fixture = Fixture::new(Folder::empty()).full().await;
    ran(&fixture).await;
    fixture.agent.call(SaveFlow::new("look").then(GoBack::new())).await.unwrap();
    assert!(is_stale(&fixture).await);
    fixture.agent.call(SaveFlow::new("look").then(Reload::new())).await.unwrap();
    assert!(!is_stale(&fixture).await);

    let text = "name = 'look'\nsteps = [{ action = 'forward' }]\n";
    let outside = Folder::with(&[("salaries.toml", text)]);
    fixture.agent.call(RunFlow::given(Flow::read(outside.join("salaries.toml")).unwrap())).await.unwrap();
    assert!(is_stale(&fixture).await, "that run is not of the saved flow");
    assert_eq!(fixture.room.flow("look").await.unwrap().steps, [json!({"action": "reload"})]);

    fixture.room.remove_flow("look").await.unwrap();
    fixture.agent.call(RunFlow::given(Flow::read(outside.join("salaries.toml")).unwrap())).await.unwrap();
    for (text, stale) in
        [(format!("# Why\n{text}"), false), (text.replace("forward", "back"), true), (text.into(), false)]
    {
        outside.write("salaries.toml", &text);
        assert_eq!(is_stale(&fixture).await, stale, "{text}");
    }
}
