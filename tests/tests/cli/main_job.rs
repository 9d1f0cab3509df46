use std::process::Command;

use arc_tests::cli::built;
use arc_tests::{Folder, project, repository_root, succeed};

#[test]
fn the_tour_runs_the_main_job() {
    let (folder, scratch) = (project(), Folder::empty());
    let mut tour = Command::new(repository_root().join("docs/tour.sh"));
    let printed = succeed(
        tour.arg(folder.path()).arg("launch date").env("ARC", built("arc")).env("TMPDIR", scratch.path()),
    );
    for seen in [
        "The launch date is 9 March.",
        "Move the launch",
        "Saved: Seen in plan.md",
        r#""verb":"open_preview""#,
    ] {
        assert!(printed.contains(seen), "{seen} is not in:\n{printed}");
    }
    let file = |label| std::fs::read(printed.lines().find_map(|line| line.strip_prefix(label)).unwrap());
    assert!(file("The screenshot is at ").unwrap().starts_with(b"\x89PNG"));
    assert!(String::from_utf8(file("The report is at ").unwrap()).unwrap().contains("add-note"));
}
