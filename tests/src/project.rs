use crate::Folder;

/// A small repository for the main job: notes with a history, and a page to serve.
pub fn project() -> Folder {
    let plan =
        |date: &str| format!("# Plan\n\n## Launch\n\nThe launch date is {date}.\n\n## Costs\n\nLow.\n");
    let folder = Folder::with(&[
        ("plan.md", &plan("3 March")),
        ("notes/team.md", "# Team\n\nWe meet on Mondays.\n"),
        (".hidden.md", "# Hidden\n\nThe launch date is a secret.\n"),
        ("index.html", include_str!("../../docs/tour/index.html")),
    ]);
    folder.commit("Write the plan");
    folder.write("plan.md", plan("9 March"));
    folder.commit("Move the launch");
    folder
}
