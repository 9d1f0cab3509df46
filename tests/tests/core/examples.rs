//! The example programs do what docs/embedding.md says of them.

use std::ffi::OsStr;
use std::process::Command;

use arc_tests::browser::Site;
use arc_tests::cli::built;
use arc_tests::{free_port, listening, project, succeed};

fn example(name: &str, arguments: &[&dyn AsRef<OsStr>]) -> Command {
    let mut command = Command::new(built(&format!("examples/{name}")));
    command.args(arguments);
    command
}

#[test]
fn workspace_prints_a_document_and_refuses_a_hidden_one() {
    let folder = project();
    let read = |path: &str| example("workspace", &[&folder.path(), &path]);
    assert_eq!(succeed(&mut read("notes/team.md")), "# Team\n\nWe meet on Mondays.\n");

    let refused = read(".hidden.md").output().unwrap();
    assert!(!refused.status.success() && refused.stdout.is_empty(), "{refused:?}");
}

#[test]
fn index_prints_each_hit_with_its_first_line() {
    let folder = project();
    assert_eq!(succeed(&mut example("index", &[&folder.path(), &"launch date"])), "plan.md:3 ## Launch\n");
}

#[test]
fn history_prints_the_latest_subjects() {
    let folder = project();
    assert_eq!(succeed(&mut example("history", &[&folder.path()])), "Move the launch\nWrite the plan\n");
}

#[test]
fn supervisor_prints_a_url_and_leaves_no_server() {
    let port = free_port();
    let printed = succeed(&mut example("supervisor", &[&port.to_string()]));
    assert_eq!(printed, format!("http://127.0.0.1:{port}/\n"));
    assert!(!listening(port));
}

#[test]
fn engines_finds_a_passage_and_its_author_and_saves_a_picture() {
    let (folder, port) = (project(), free_port());
    std::fs::remove_file(folder.join("index.html")).unwrap();
    let picture = folder.join("picture.png");
    let printed =
        succeed(&mut example("engines", &[&folder.path(), &"Mondays", &port.to_string(), &picture]));
    assert!(printed.starts_with("notes/team.md:1 Team\n1..=3 by "), "{printed}");
    assert!(
        printed.ends_with("\nheading \"Directory listing for /notes/\"\n") && !listening(port),
        "{printed}"
    );
    assert_eq!(image::image_dimensions(picture).unwrap(), (1280, 720));
}

#[tokio::test(flavor = "multi_thread")]
async fn browser_prints_the_title_and_the_controls() {
    let folder = project();
    folder.write("form.html", "<title>Sign up</title><input aria-label=Name><p>Free.</p><button>Go</button>");
    let site = Site::serve(folder.path()).await;
    let printed = succeed(&mut example("browser", &[&site.url("form.html")]));
    assert_eq!(printed, "Sign up\ntextbox \"Name\"\nbutton \"Go\"\n");
}

#[test]
fn custom_tool_is_listed_called_capped_and_observed() {
    let folder = project();
    let printed = succeed(example("custom_tool", &[]).current_dir(folder.path()));
    for part in ["listed: list_tickets {", "ticket 9999 is open", "model called list_tickets", "capped: "] {
        assert!(printed.contains(part), "no {part:?} in {printed}");
    }
}

#[test]
fn main_job_ends_with_evidence() {
    let folder = project();
    let printed = succeed(&mut example("main_job", &[&folder.path(), &"launch", &free_port().to_string()]));
    assert!(printed.contains("Saved: plan.md:3") && printed.contains("The operator got"), "{printed}");
}
