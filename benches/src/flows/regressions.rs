//! Ten faults, planted one at a time in the applications' code.

use super::project::Project;
use crate::{Bound, Figure, Row, Setup};

/// The flow, the step at which a person would first meet the fault, the file, and the edit.
type Regression = (&'static str, usize, &'static str, [&'static str; 2]);

const LINKS: &str = "dist/tailwind/main.js";
const SERVERS: &str = "dist/antd/main.js";

const REGRESSIONS: [Regression; 10] = [
    // A button no longer shows on hover.
    ("links", 3, LINKS, [" group-hover:visible", ""]),
    // The wrong rows are removed.
    ("links", 4, LINKS, ["other !== link", "other === link"]),
    // A field has become read-only.
    ("links", 6, LINKS, ["name: \"home\",", "name: \"home\", readOnly: true,"]),
    // A style keeps clicks from a button.
    (
        "links",
        8,
        "dist/tailwind/index.html",
        ["</body>", "<style>form button { pointer-events: none }</style></body>"],
    ),
    // The server fails to save.
    (
        "links",
        9,
        "server.mjs",
        ["response.writeHead(200, { \"content-type\": \"application/json\" })", "response.writeHead(500)"],
    ),
    // A button does nothing.
    ("servers", 3, SERVERS, ["onClick: () => setAdding(true)", "onClick: () => {}"]),
    // A field is no longer required.
    ("servers", 5, SERVERS, ["required: true, message: \"Choose a region\"", "required: false"]),
    // The list is searched by the wrong key.
    ("servers", 7, SERVERS, ["optionFilterProp: \"label\" }", "optionFilterProp: \"value\" }"]),
    // A dropped card goes back.
    ("board", 4, "dist/dnd-kit/main.js", ["setBoard(next);", ""]),
    // An option has been renamed.
    ("order", 5, "dist/mui/main.js", ["\"Rail\"", "\"Train\""]),
];

pub fn run(setup: &Setup) -> Vec<Row> {
    let project = Project::new(setup);
    ["links", "servers", "board", "order"]
        .iter()
        .for_each(|name| assert!(project.run(name).passed, "{name} fails as it is"));
    let is_caught = |&&(name, step, file, edit): &&Regression| {
        let run = project.with_edit(file, edit, || project.run(name));
        let caught = !run.passed && run.steps.len() == step;
        if !caught {
            eprintln!("{edit:?} should fail step {step}: {}", serde_json::json!(run));
        }
        caught
    };
    let [caught, planted] = [REGRESSIONS.iter().filter(is_caught).count(), REGRESSIONS.len()]
        .map(|count| Figure::Count(count as u64));
    vec![Row::new(
        "Regressions that failed at the right step",
        caught,
        "planted",
        planted,
        Bound::AtLeast(1.0),
    )]
}
