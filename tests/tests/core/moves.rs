//! Work folders that are renamed, linked to or replaced.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use arc_core::tools::{ListTargets, PutArtifact, ReadFile, RegisterTarget};
use arc_core::{Access, AllowedCommand, Code, Commands, Host, Room};
use arc_tests::{Folder, free_port, listening, repository_root, static_server, succeed};

/// A folder `work` whose room denies `private/` and has Full Access, beside a state directory.
struct Scene {
    top: Folder,
    host: Option<Host>,
}

impl Scene {
    async fn new() -> Self {
        let top = Folder::with(&[("work/private/pay.md", "# Pay\n"), ("work/plan.md", "# Plan\n")]);
        let mut scene = Self { top, host: None };
        scene.restart();
        let room = scene.room("work");
        room.update(|settings| {
            (settings.access, settings.auto_preview, settings.budget) = (Access::Full, true, Some(9000));
            settings.deny.push("/private/".into());
        })
        .await
        .unwrap();
        scene
    }

    fn restart(&mut self) {
        self.host = None;
        self.host = Some(Host::builder().state_dir(self.top.join("state")).build().unwrap());
    }

    fn room(&self, name: &str) -> Room {
        self.host.as_ref().unwrap().room(self.top.join(name)).unwrap()
    }

    fn rename(&self, from: &str, to: &str) {
        fs::rename(self.top.join(from), self.top.join(to)).unwrap();
    }

    fn copy(&self, from: &str, to: &str) {
        succeed(Command::new("cp").args(["-R", from, to]).current_dir(self.top.path()));
    }

    /// Checks a reader first, which saves nothing, and then the owner.
    async fn assert_restricted(&self, name: &str, document: &str) {
        let reader = Host::builder().settings_from(self.top.join("state")).build().unwrap();
        for room in [reader.room(self.top.join(name)).unwrap(), self.room(name)] {
            let refusal = room.agent("tester").call(ReadFile::new(document)).await.unwrap_err();
            assert_eq!(refusal.code(), Code::OutOfScope, "{name}");
        }
    }

    async fn serve(&self, name: &str) -> u16 {
        let (room, port) = (self.room(name), free_port());
        room.agent("tester")
            .call(RegisterTarget::new("web", room.workspace(), static_server(port), port))
            .await
            .unwrap();
        port
    }
}

#[tokio::test]
async fn a_room_moves_with_its_folder_and_keeps_all_that_it_has() {
    let mut scene = Scene::new().await;
    let (before, port) = (scene.room("work"), scene.serve("work").await);
    let image = fs::read(repository_root().join("tests/fixtures/images/plain.png")).unwrap();
    before.agent("tester").call(PutArtifact::new(image, "A square")).await.unwrap();

    scene.rename("work", "moved");
    symlink("moved", scene.top.join("work")).unwrap();
    for name in ["moved", "work"] {
        scene.assert_restricted(name, "private/pay.md").await;
        assert_eq!((scene.room(name).id(), scene.room(name).settings()), (before.id(), before.settings()));
    }
    before.agent("tester").call(ReadFile::new("plan.md")).await.unwrap();
    assert!(listening(port));
    scene.room("moved").set_access(Access::Safe).await.unwrap();
    assert!(!listening(port));

    scene.restart();
    let rooms = scene.host.as_ref().unwrap().rooms();
    assert_eq!((rooms.len(), rooms[0].workspace()), (1, &*scene.top.join("moved")));
    assert_eq!(rooms[0].artifacts().await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_subfolder_of_a_renamed_folder_is_no_way_round_deny() {
    let scene = Scene::new().await;
    scene.room("work/private");
    scene.rename("work", "moved");
    scene.assert_restricted("moved/private", "pay.md").await;
}

#[tokio::test]
async fn when_a_folder_and_its_path_part_both_stay_restricted_in_whichever_order_they_are_met() {
    for order in [["work", "backup"], ["backup", "work"]] {
        let mut scene = Scene::new().await;
        scene.rename("work", "backup");
        scene.copy("backup", "work");
        for name in order {
            scene.assert_restricted(name, "private/pay.md").await;
            assert_eq!(scene.room(name).settings().budget, Some(9000));
            scene.restart();
        }
        let newcomer = scene.room("work").settings();
        assert_eq!((newcomer.access, newcomer.auto_preview), (Access::Safe, false));

        scene.room("work").update(|settings| settings.deny.clear()).await.unwrap();
        scene.room("work").agent("tester").call(ReadFile::new("private/pay.md")).await.unwrap();
    }
}

#[tokio::test]
async fn full_access_does_not_pass_to_a_folder_that_takes_the_path() {
    let scene = Scene::new().await;
    let (agent, port) = (scene.room("work").agent("tester"), scene.serve("work").await);
    scene.copy("work", "other");
    fs::remove_dir_all(scene.top.join("work")).unwrap();
    scene.copy("other", "work");
    // This handle was made before, so nothing looks the folder up.
    assert_eq!(agent.call(ListTargets::new()).await.unwrap_err().code(), Code::FullAccessRequired);
    scene.room("work").set_access(Access::Safe).await.unwrap();
    assert!(!listening(port));
    scene.assert_restricted("work", "private/pay.md").await;
}

#[tokio::test]
async fn a_copy_behind_a_link_at_the_old_place_is_restricted_and_safe() {
    let scene = Scene::new().await;
    scene.copy("work", "other-disk");
    fs::remove_dir_all(scene.top.join("work")).unwrap();
    symlink("other-disk", scene.top.join("work")).unwrap();
    scene.assert_restricted("work", "private/pay.md").await;
    assert_eq!(scene.room("other-disk").settings().access, Access::Safe);
}

#[tokio::test]
async fn a_folder_moved_onto_another_rooms_path_gets_the_restrictions_of_both_and_no_grant() {
    let scene = Scene::new().await;
    let port = scene.serve("work").await;
    scene.top.write("old/a.md", "# A\n");
    let globs = ["plan.md", "!/private/"].map(String::from);
    scene
        .room("old")
        .update(|settings| (settings.access, settings.deny) = (Access::Full, globs.into()))
        .await
        .unwrap();
    fs::remove_dir_all(scene.top.join("old")).unwrap();
    scene.rename("work", "old");

    assert_eq!(scene.room("old").settings().access, Access::Safe);
    scene.room("old").set_access(Access::Safe).await.unwrap();
    assert!(!listening(port));
    scene.assert_restricted("old", "private/pay.md").await;
    scene.assert_restricted("old", "plan.md").await;
}

#[tokio::test]
async fn an_allowed_command_runs_where_its_folder_now_is() {
    let scene = Scene::new().await;
    let only = |folder: &Path| Commands::Only(vec![AllowedCommand::new(folder, ["npm", "start"])]);
    scene
        .room("work")
        .update(|settings| settings.commands = only(&scene.top.join("work/private")))
        .await
        .unwrap();
    scene.rename("work", "moved");
    assert_eq!(scene.room("moved").settings().commands, only(&scene.top.join("moved/private")));
}

#[tokio::test]
async fn a_room_saved_by_the_first_release_follows_its_next_rename() {
    let mut scene = Scene::new().await;
    scene.host = None;
    let script = "import sqlite3
with sqlite3.connect('state/arc.db') as db:
    assert db.execute('''UPDATE rooms SET settings = json_remove(settings, '$.identity')
                         WHERE settings LIKE '%identity%' ''').rowcount == 1";
    succeed(Command::new("python3").args(["-c", script]).current_dir(scene.top.path()));
    scene.restart();
    scene.rename("work", "moved");
    scene.assert_restricted("moved", "private/pay.md").await;
    assert_eq!(scene.room("moved").settings().access, Access::Full);
}
