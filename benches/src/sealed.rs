//! What a seal costs Vite: its start, a page load and an edit. Both rooms are on one folder, and take turns.

use std::fs;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use arc_core::tools::{CloseBrowser, Expect, OpenPage, RegisterTarget, Snapshot, Tool};
use arc_core::{Access, Agent, Host, Room};
use arc_tests::{Folder, free_port, node_package, repository_root};
use tokio::runtime::Runtime;

use crate::{Bound, Figure, Row, Setup, median, run_quietly, timed};

const STARTS: usize = 9;
const LOADS: usize = 21;
const EDITS: usize = 15;
const MANY_FILES: usize = 10_000;
/// Vite's watcher drops a change that comes too soon after another.
const BETWEEN_EDITS: Duration = Duration::from_millis(300);
const PAGE_DEADLINE: Duration = Duration::from_secs(60);
/// On a busy machine Vite misses an edit now and then, sealed or not. Such an edit counts as taking this long.
const EDIT_DEADLINE: Duration = Duration::from_secs(5);

pub fn run(_: &Setup) -> Vec<Row> {
    let (runtime, folder) = (Runtime::new().unwrap(), project());
    let sides = [Access::Sealed, Access::Full].map(|access| Side::new(&runtime, &folder, access));
    // As in a project that has been run before, Vite's cache of its dependencies is in the folder.
    sides[1].start();
    sides[1].load();
    sides[1].stop();

    let start = |side: &Side| (side.start(), side.stop()).0;
    let first_load = |side: &Side| (side.start(), side.load(), side.stop()).1;
    let mut rows = vec![
        ratio("Start to healthy, Vite", in_turns(&sides, STARTS, start), Bound::AtMost(1.3)),
        ratio("The first page load after a start", in_turns(&sides, STARTS, first_load), Bound::AtMost(1.2)),
    ];
    sides.iter().for_each(|side| _ = side.start());
    rows.push(ratio("A later page load", in_turns(&sides, LOADS, |side| side.load()), Bound::AtMost(1.2)));
    sides.iter().for_each(Side::stop);

    // One server at a time, since both would work on each edit.
    let edits = sides.each_ref().map(|side| {
        _ = (side.start(), side.load());
        (median((0..EDITS).map(|_| side.edit(&folder)).collect()), side.stop()).0
    });
    rows.extend(delay("From a save to its hot reload", edits, Duration::from_millis(100)));

    let source =
        "export const line = 'one of the forty lines of this module, of about 80 bytes';\n".repeat(40);
    (0..MANY_FILES).for_each(|n| folder.write(&format!("modules/{}/{}/{n}.js", n / 500, n / 20), &source));
    folder.commit("Add many files");
    // With a `deny`, each start also searches node_modules for what it matches.
    runtime.block_on(sides[0].room.update(|settings| settings.deny.push("*.pem".into()))).unwrap();
    let starts = in_turns(&sides, STARTS, start);
    rows.extend(delay(
        "Start to healthy, with 10,000 more files and a `deny`",
        starts,
        Duration::from_secs(1),
    ));
    sides.iter().for_each(|side| runtime.block_on(side.host.shutdown()));
    rows
}

/// create-vite's React template in a repository, with all of the tests' packages as its node_modules.
fn project() -> Folder {
    let folder = Folder::with(&[(".npmrc", "update-notifier=false\n")]);
    let (template, packages) =
        (node_package("create-vite").join("template-react/."), repository_root().join("tests/node_modules"));
    for source in [template, packages] {
        run_quietly(Command::new("cp").arg("-R").arg(source).arg(folder.path()));
    }
    fs::rename(folder.join("_gitignore"), folder.join(".gitignore")).unwrap();
    let main = fs::read_to_string(folder.join("src/main.jsx")).unwrap();
    folder.write("src/main.jsx", main + "document.title = performance.now();\n");
    folder.commit("Start");
    folder
}

/// The median of each side, after one unmeasured round.
fn in_turns(sides: &[Side; 2], rounds: usize, measure: impl Fn(&Side) -> Duration) -> [Duration; 2] {
    let (sealed, full) = (0..=rounds).map(|_| (measure(&sides[0]), measure(&sides[1]))).skip(1).unzip();
    [sealed, full].map(median)
}

fn ratio(what: &str, [sealed, full]: [Duration; 2], bound: Bound) -> Row {
    Row::new(what, Figure::Time(sealed), "unsealed", Figure::Time(full), bound)
}

fn delay(what: &str, times: [Duration; 2], limit: Duration) -> [Row; 2] {
    let later = Figure::Time(times[0].saturating_sub(times[1]));
    [
        ratio(what, times, Bound::None),
        Row::new("The same: how much later", later, "limit", Figure::Time(limit), Bound::AtMost(1.0)),
    ]
}

/// A room in a host of its own.
struct Side<'a> {
    runtime: &'a Runtime,
    host: Host,
    room: Room,
    agent: Agent,
    port: u16,
}

impl<'a> Side<'a> {
    fn new(runtime: &'a Runtime, folder: &Folder, access: Access) -> Self {
        let host = Host::builder().build().unwrap();
        let room = host.room(folder.path()).unwrap();
        runtime.block_on(room.set_access(access)).unwrap();
        Self { runtime, agent: room.agent("bench"), host, room, port: free_port() }
    }

    fn call<T: Tool>(&self, request: T) -> T::Output {
        self.runtime.block_on(self.agent.call(request)).unwrap().data
    }

    fn start(&self) -> Duration {
        let argv = ["npm", "run", "dev", "--", "--port", &self.port.to_string()];
        timed(|| self.call(RegisterTarget::new("web", self.room.workspace(), argv, self.port))).1
    }

    fn stop(&self) {
        // A page that has lost its server would poll it, and load itself again.
        self.call(CloseBrowser::new());
        self.runtime.block_on(self.room.stop_target("web")).unwrap();
    }

    /// By the page's own clock, from the navigation until its last module has run.
    fn load(&self) -> Duration {
        self.call(OpenPage::new(format!("http://localhost:{}/", self.port)));
        self.time_in_title("count is", PAGE_DEADLINE).expect("the page loads")
    }

    /// By the system's clock, from the write until the page runs the new module.
    fn edit(&self, folder: &Folder) -> Duration {
        sleep(BETWEEN_EDITS);
        let mark = format!("edit {}", fastrand::u32(..));
        let source = format!(
            "document.title = Date.now();\nexport default function App() {{ return <p>count is {mark}</p> }}\n"
        );
        let written = SystemTime::now().duration_since(UNIX_EPOCH).unwrap();
        folder.write("src/App.jsx", source);
        // Asking the page meanwhile would take processor time from the server.
        sleep(BETWEEN_EDITS);
        let shown = self.time_in_title(&mark, EDIT_DEADLINE);
        if shown.is_none() {
            eprintln!("an edit did not show with access {:?}", self.room.settings().access);
        }
        shown.map_or(EDIT_DEADLINE, |shown| shown.saturating_sub(written))
    }

    fn time_in_title(&self, once_shown: &str, deadline: Duration) -> Option<Duration> {
        self.runtime.block_on(self.agent.call(Expect::new().text(once_shown).at_most(deadline))).ok()?;
        Some(Duration::from_secs_f64(self.call(Snapshot::new()).title.parse::<f64>().unwrap() / 1000.0))
    }
}
