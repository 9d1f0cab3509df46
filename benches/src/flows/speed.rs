//! A replay beside Playwright Test, a comparison beside pixelmatch, and staleness beside `git status`.

use std::process::Command;
use std::time::Duration;

use arc_tests::browser::on_path;
use arc_tests::cli::Cli;
use arc_tests::{Folder, repository_root};

use super::project::{Project, script};
use crate::{Bound, Figure, Row, Setup, race, run_quietly};

/// Each is one command that starts the server and the browser, compares a screenshot, and leaves nothing running.
pub fn replay(setup: &Setup) -> Vec<Row> {
    let project = Project::new(setup);
    let playwright = |flags: &[&str]| {
        let mut command = Command::new(repository_root().join("benches/node_modules/.bin/playwright"));
        command.args(["test", "--config"]).arg(script("playwright.config.js")).args(flags);
        command.env("CHROME", on_path("chromium-headless-shell")).env("CI", "1");
        run_quietly(command.env("FOLDER", project.folder.path()).env("PORT", project.port.to_string()));
    };
    playwright(&["--update-snapshots"]);
    let mut arc = || {
        assert!(project.run("servers").passed);
        project.arc.text(&["daemon", "stop"]);
    };
    let [ours, theirs] = race(5, [&mut arc, &mut || playwright(&[])]).map(Figure::Time);
    vec![Row::new(
        "12 steps on Ant Design, with the daemon's start and stop",
        ours,
        "Playwright Test",
        theirs,
        Bound::AtMost(1.0),
    )]
}

pub fn compare(setup: &Setup) -> Vec<Row> {
    let project = Project::new(setup);
    let screenshot = |name: &str, file: &str| {
        let id = project.run(name).steps.into_iter().find_map(|step| step.artifact_id).unwrap();
        project.arc.text(&["artifact", "get", &id, "-o", file]);
        project.folder.join(file)
    };
    let order = screenshot("order", "order.png");
    let renamed =
        project.with_edit("order.toml", ["\"Rail\"", "\"Road\""], || screenshot("order", "renamed.png"));
    let mut rows = Vec::new();
    for (what, other) in
        [("one word differs", renamed), ("most pixels differ", screenshot("servers", "servers.png"))]
    {
        let [a, b] = [&order, &other].map(|file| std::fs::read(file).unwrap());
        let [ours] = race(21, [&mut || assert!(arc_core::compare::pngs(&a, &b).unwrap().changed_pixels > 0)])
            .map(Figure::Time);
        let printed = run_quietly(Command::new("node").arg(script("pixelmatch.js")).args([&order, &other]));
        let mut times = printed
            .split(' ')
            .map(|ms| Figure::Time(Duration::from_secs_f64(ms.parse::<f64>().unwrap() / 1e3)));
        let what = format!("Two PNGs of 1280 × 720, where {what}");
        rows.push(Row::new(what, ours, "pixelmatch with pngjs", times.next().unwrap(), Bound::Below(1.0)));
        rows.push(Row::new(
            "The same",
            ours,
            "pixelmatch, given decoded pixels",
            times.next().unwrap(),
            Bound::None,
        ));
    }
    rows
}

/// `arc flow list` is a whole process that asks the daemon. The edit keeps a file's size, which is the slowest case.
pub fn staleness(setup: &Setup) -> Vec<Row> {
    let mut rows = Vec::new();
    for corpus in ["rfcs", "win32"] {
        let folder = Folder::empty();
        run_quietly(Command::new("cp").arg("-R").arg(setup.corpus(corpus).join(".")).arg(folder.path()));
        folder.write("app.js", "one");
        // Neither Git nor Arc trusts the times of a file that has only just been written.
        std::thread::sleep(Duration::from_secs(4));
        folder.commit("All");
        let files = folder.git(&["ls-files"]).lines().count();
        let arc = Cli::of(setup.arc(), folder.path());
        arc.text(&["room", "set", "--access", "full"]);
        arc.run(&["flow", "run", "-"], b"name = 'any'\nsteps = [{ action = 'back' }]");
        for (state, word) in [("unchanged", ", fresh"), ("after an edit", ", stale")] {
            let mut list = || assert!(run_quietly(&mut arc.command(&["flow", "list"])).contains(word));
            let mut status =
                || assert_eq!(folder.git(&["status", "--porcelain"]).is_empty(), state == "unchanged");
            let [ours, theirs] = race(21, [&mut list, &mut status]).map(Figure::Time);
            rows.push(Row::new(
                format!("`arc flow list` on {files} files, {state}"),
                ours,
                "`git status`",
                theirs,
                Bound::AtMost(2.0),
            ));
            folder.write("app.js", "two");
        }
    }
    rows
}
