//! Comparing a commit with the work folder, or with another commit.

use arc_core::Code;
use arc_core::history::TextDiff;
use arc_core::tools::{Differences, GitDiff};
use arc_tests::history::{Script, prose};
use arc_tests::{Calls, Fixture, Folder};
use insta::assert_snapshot;
use serde_json::json;

fn committed(files: &[(&str, &str)]) -> Fixture {
    let folder = Folder::with(files);
    folder.commit("Start");
    Fixture::new(folder)
}

#[tokio::test]
async fn the_folder_has_its_buffers_and_new_documents() {
    let moved = prose("moving");
    let Fixture { agent, room, folder, host: _host } = committed(&[
        ("edited.md", "One\n"),
        ("open.md", "Saved\n"),
        ("gone.md", "Gone\n"),
        ("old.md", &moved),
        ("dos.md", "Same\n"),
        ("binary.md", "Text\n"),
        ("ignored/tracked.md", "Tracked\n"),
        ("ignored/same.md", "Same\n"),
    ]);
    assert_eq!(agent.call(GitDiff::new()).await.unwrap().text, "[no document differs]");

    for (path, text) in [
        (".gitignore", "ignored/\n"),
        ("edited.md", "Two\n"),
        ("dos.md", "\u{feff}Same\r\n"),
        ("binary.md", "\0\0\0"),
        ("new.md", "New\n"),
        ("new.txt", "Other\n"),
        ("ignored/tracked.md", "Still tracked\n"),
        ("ignored/new.md", "Ignored\n"),
    ] {
        folder.write(path, text);
    }
    std::fs::remove_file(folder.join("gone.md")).unwrap();
    folder.git(&["mv", "old.md", "renamed.md"]);
    room.open_buffer("open.md", "Unsaved\n").unwrap();

    let diff = agent.call(GitDiff::new()).await.unwrap();
    assert_snapshot!(diff.body(), @r"
    modified edited.md
    @@ -1 +1 @@
    -One
    +Two

    deleted gone.md
    @@ -1 +0,0 @@
    -Gone

    modified ignored/tracked.md
    @@ -1 +1 @@
    -Tracked
    +Still tracked

    added new.md
    @@ -0,0 +1 @@
    +New

    modified open.md
    @@ -1 +1 @@
    -Saved
    +Unsaved

    renamed old.md → renamed.md [unchanged]
    ");
    assert!(diff.notes[0].starts_with("1 file could not be compared, such as binary.md"), "{:?}", diff.notes);
    assert_eq!(serde_json::from_value::<Differences>(json!(diff.data)).unwrap(), diff.data);
    for (path, files) in [("new.md", 1), ("ignored/new.md", 1), ("ignored", 1), ("gone.md", 1), ("dos.md", 0)]
    {
        assert_eq!(agent.call(GitDiff::new().path(path)).await.unwrap().total_files, files, "{path}");
    }
    assert_eq!(agent.call(GitDiff::new().glob(["*ed.md", "!ren*"])).await.unwrap().total_files, 2);
    assert_eq!(agent.call(GitDiff::new().path("edtied.md")).await.unwrap_err().code(), Code::NotFound);
}

#[tokio::test]
async fn before_the_first_commit_everything_is_new() {
    let fixture = Fixture::new(Folder::with(&[("a.md", "A\n")]));
    fixture.folder.git(&["init", "-q"]);
    assert_eq!(fixture.agent.call(GitDiff::new()).await.unwrap().text, "added a.md\n@@ -0,0 +1 @@\n+A");
}

#[tokio::test]
async fn a_sparse_checkout_has_deleted_nothing() {
    let fixture = committed(&[("a/a.md", "A\n"), ("b/b.md", "B\n")]);
    fixture.folder.git(&["sparse-checkout", "set", "a"]);
    let diff = fixture.agent.call(GitDiff::new()).await.unwrap();
    assert!(diff.files.is_empty() && diff.notes[0].contains("sparse"), "{}", diff.text);
}

#[tokio::test]
async fn words_show_only_what_changed() {
    let long = "We met on a grey day to agree on the plan for the year.";
    let fixture = committed(&[
        (
            "a.md",
            &format!("Draft {long} The fee is ten pounds and it is not due in May. {long}\n\nThe end\n"),
        ),
        ("b.md", long),
        ("c.md", "今日は晴れです。\n"),
    ]);
    fixture.folder.write(
        "a.md",
        format!("{long}\nThe fee is\ntwenty pounds and it is due in May.\n{long}\n\nThe very end\n"),
    );
    fixture.folder.write("b.md", long.replace(" to ", "\nto "));
    fixture.folder.write("c.md", "今日は雨です。\n");
    assert_snapshot!(fixture.agent.call(GitDiff::new().words(true)).await.unwrap().text, @r"
    modified a.md
    @@ -1 +1 @@ [-Draft-] We met on a grey day to
    @@ -1 +3 @@ for the year. The fee is [-ten-]{+twenty+} pounds and it is [-not-] due in May. We met on a
    @@ -3 +6 @@ The {+very+} end

    modified b.md [only its wrapping or spacing changed]

    modified c.md
    @@ -1 +1 @@ 今日は[-晴れ-]{+雨+}です。
    ");
}

#[tokio::test]
async fn between_two_commits_as_git_has_it() {
    let repo = crate::edits(4).build();
    repo.folder.write("plan.md", "Uncommitted\n");
    for (from, to) in [("HEAD~3", "HEAD~1"), ("HEAD", "HEAD~2")] {
        let diff = repo.agent.call(GitDiff::new().from(from).to(to)).await.unwrap();
        let changed =
            |patch: &str| patch.lines().filter(|line| line.starts_with(['+', '-', ' '])).collect::<String>();
        assert_eq!(changed(&diff.files[0].patch), changed(&repo.folder.git(&["diff", from, to])));
    }
    assert_eq!(repo.agent.refused("git_diff", json!({"to": "main"})).await.code(), Code::InvalidRevision);
}

#[tokio::test]
async fn pages_join_up_until_the_file_is_edited() {
    let mut script = Script::default();
    script.commit("Start", |files| files.put("a.md", ""));
    let (repo, text) = (script.build(), (0..4000).map(|n| format!("Line {n}\n")).collect::<String>());
    repo.folder.write("a.md", &text);
    let pieces = repo.agent.every("git_diff", "files", json!({})).await;
    let patch: String = pieces.iter().map(|piece| piece["patch"].as_str().unwrap()).collect();
    assert!(pieces.len() > 1 && repo.folder.git(&["diff"]).ends_with(&patch));

    let cursor = repo.agent.call(GitDiff::new()).await.unwrap().data.next_cursor.unwrap();
    repo.folder.write("a.md", format!("First\n{text}"));
    assert_eq!(repo.agent.call(GitDiff::new().cursor(cursor)).await.unwrap_err().code(), Code::StaleCursor);
}

#[test]
fn a_huge_text_is_compared_by_lines() {
    let same = "a ".repeat(3 << 20) + "\n";
    let diff = TextDiff::new(format!("{same}One two\n"), format!("{same}One three\n"));
    assert_eq!(diff.words(), diff.lines());
    assert_eq!(&diff.after()[diff.words()[0].after.clone()], "One three\n");
}
