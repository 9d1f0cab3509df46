//! The document commands, as someone who knows rg would type them.

use arc_tests::Folder;
use arc_tests::cli::Cli;

fn notes() -> Folder {
    Folder::with(&[
        ("plan.md", "# Plan\n\n## Dates\n\nlaunch in May\nrelaunch --force\n\n## Costs\n"),
        ("docs/a.md", "See [[plan]] on the launch.\n"),
        ("docs/b.md", "a.b\n"),
        ("LICENSE", "launch"),
    ])
}

#[test]
fn grep_and_the_others_take_the_usual_flags() {
    let folder = notes();
    let arc = Cli::new(folder.path());
    for (words, expected) in [
        ("grep -l launch", "docs/a.md\nplan.md\n"),
        ("grep -rnF -c launch", "docs/a.md:1\nplan.md:2\n"),
        ("grep -wc launch LICENSE docs plan.md plan.md", "docs/a.md:1\nplan.md:1\n"),
        ("grep -c -e May|force plan.md", "plan.md:2\n"),
        ("grep -Fl -e --force -e a.", "docs/b.md\nplan.md\n"),
        ("grep -l launch -g !docs", "plan.md\n"),
        ("grep -C1 force", "plan.md-5- launch in May\nplan.md:6: relaunch --force\nplan.md-7-\n"),
        ("grep -A1 Costs", "plan.md-7-\nplan.md:8: ## Costs\n"),
        ("grep quokka", ""),
        ("ls -l docs/b.md plan.md", "docs/b.md\nplan.md\n"),
        ("read plan.md#costs docs/b.md", "plan.md\n8: ## Costs\ndocs/b.md\n1: a.b\n"),
        ("links --in plan.md", "docs/a.md:1\n"),
        ("links docs/a.md", "1: plan -> plan.md\n"),
    ] {
        let output = arc.run(&words.split(' ').collect::<Vec<_>>(), b"");
        assert_eq!(
            (&*String::from_utf8_lossy(&output.stdout), output.status.code()),
            (expected, Some(0)),
            "{words}"
        );
    }
}

#[test]
fn a_script_can_ask_for_status_1_on_a_miss() {
    let folder = notes();
    let arc = Cli::new(folder.path());
    for command in [&["grep"][..], &["grep", "--all"], &["search"], &["quote", "plan.md:1"]] {
        let status = |more: &[&str]| arc.run(&[command, more].concat(), b"").status.code();
        let statuses =
            [status(&["quokka"]), status(&["quokka", "--exit-status"]), status(&["launch", "--exit-status"])];
        assert_eq!(statuses, [Some(0), Some(1), Some(0)], "{command:?}");
    }
}

#[test]
fn a_slip_gets_a_hint() {
    let folder = notes();
    let arc = Cli::new(folder.path());
    for (words, hint) in [
        (&["read", "plan"][..], "did you mean plan.md?"),
        (&["read", "plan.md:x"], "did you mean plan.md?"),
        (&["read", "docs"], "`arc ls docs`"),
        (&["read", "LICENSE"], "only files that end in .md"),
        (&["search", "launch", "docs"], "search only there with --path docs"),
        (&["grep", "launch", "docs/*.md"], "--glob 'docs/*.md'"),
        (&["grep", "May|June"], "--regex"),
    ] {
        let stderr = String::from_utf8(arc.run(words, b"").stderr).unwrap();
        assert!(stderr.contains(hint) && !stderr.contains("denied"), "{words:?}: {stderr}");
    }
}
