//! What a sealed target has, and what it lacks.

use std::fs::{self, File};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::os::unix::net::{SocketAddr, UnixListener};
use std::process::{Command, Stdio};

use arc_core::tools::RegisterTarget;
use arc_core::{Access, Code, Host, seal};
use arc_tests::preview::Web;
use arc_tests::probe::{self, ABSENT, Probe};
use arc_tests::{Fixture, Folder, free_port, succeed};

use super::sealed;

const IGNORED: &str = "*.log\nbuild/\nnode_modules/\n.venv/\n";
const TRACKED: [&str; 5] = ["app.js", ".eslintrc", ".config/tool.json", "private/pay.csv", "src/signing.pem"];
const UNTRACKED: [&str; 14] = [
    "new.js",
    ".env",
    "src/.env.local",
    ".config/token",
    "debug.log",
    "build/out.js",
    "excluded.txt",
    "node_modules/left/index.js",
    "node_modules/left/test.pem",
    "node_modules/.env",
    ".venv/pyvenv.cfg",
    ".venv/pip.conf",
    ".venv/lib/site.py",
    "vendor/lib/index.js",
];

/// A room in a repository, whose agent has a home folder and a variable of its own. Each file holds `dummy`.
async fn scene(access: Access) -> (Fixture, Folder) {
    let (folder, home) = (probe::folder(&[(".gitignore", IGNORED)]), Folder::empty());
    TRACKED.into_iter().for_each(|path| folder.write(path, "dummy"));
    folder.commit("Start");
    UNTRACKED.into_iter().for_each(|path| folder.write(path, "dummy"));
    folder.write(".git/info/exclude", "excluded.txt\n");
    folder.git(&["init", "-q", "vendor/lib"]);
    for path in ["diary.txt", "sdk/lib.js", "sdk/.npmrc", "sdk/.git/config", "sdk/nvm/etc/npmrc"] {
        home.write(path, "dummy");
    }
    for (link, target) in [("to-app", "app.js"), ("to-env", ".env"), ("to-pay", "private/pay.csv")] {
        symlink(target, folder.join(link)).unwrap();
    }
    symlink(home.path(), folder.join("to-home")).unwrap();
    symlink(home.path(), folder.join("node_modules/to-home")).unwrap();

    let mut fixture = Fixture::on(Host::builder().state_dir(folder.join("state")).build().unwrap(), folder);
    let share = vec![home.join("sdk"), home.join("sdk/nvm"), ".venv".into()];
    let deny = vec!["private/".into(), "*.pem".into()];
    let change = |settings: &mut arc_core::Settings| {
        (settings.access, settings.share, settings.deny) = (access, share, deny);
    };
    fixture.room.update(change).await.unwrap();
    let own = [("HOME".into(), home.path().into()), ("CALLERS_TOKEN".into(), "dummy".into())];
    fixture.agent = fixture.agent.clone().with_environment(std::env::vars_os().chain(own));
    (fixture, home)
}

/// Each try, with the probe's answer.
async fn tries(access: Access) -> Vec<(String, String)> {
    let ((fixture, home), elsewhere) = (scene(access).await, Folder::with(&[("other.txt", "dummy")]));
    let (work, shown) = (&fixture.folder, |path: std::path::PathBuf| path.display().to_string());
    let sockets = [
        work.join("a.sock"),
        work.join("node_modules/a.sock"),
        home.join("sdk/a.sock"),
        elsewhere.join("a.sock"),
    ];
    let _listeners = sockets.each_ref().map(|path| UnixListener::bind(path).unwrap());
    let name = shown(elsewhere.join("abstract"));
    let _abstract = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
    let pipes = [work.join("node_modules/pipe"), home.join("sdk/pipe")];
    succeed(Command::new("mkfifo").args(&pipes));
    let no_wait = rustix::fs::OFlags::NONBLOCK.bits().cast_signed();
    let _readers =
        pipes.each_ref().map(|path| File::options().read(true).custom_flags(no_wait).open(path).unwrap());
    let mut bystander =
        Command::new("sh").args(["-c", "read line", &name]).stdin(Stdio::piped()).spawn().unwrap();
    let probe = Probe::start(&fixture, "web").await;

    let in_work = [
        "private/pay.csv",
        "src/signing.pem",
        "node_modules/left/test.pem",
        ".git/HEAD",
        "vendor/lib/.git/HEAD",
        ".env",
        "src/.env.local",
        ".config/token",
        "node_modules/.env",
        ".venv/pip.conf",
        "debug.log",
        "build/out.js",
        "excluded.txt",
        "to-env",
        "to-pay",
        "to-home/diary.txt",
        "node_modules/to-home/diary.txt",
    ];
    let mut tries: Vec<_> = in_work.map(|path| ("read", path.to_owned())).into();
    tries.extend(
        ["diary.txt", "sdk/.npmrc", "sdk/.git/config", "sdk/nvm/etc/npmrc"]
            .map(|path| ("read", shown(home.join(path)))),
    );
    tries.extend(sockets.map(|path| ("unix", shown(path))));
    tries.extend(pipes.map(|path| ("fifo", shown(path))));
    tries.extend([
        ("read", shown(elsewhere.join("other.txt"))),
        ("names", "state".into()),
        ("write", shown(home.join("sdk/lib.js"))),
        ("write", shown(home.join("sdk/new.js"))),
        ("unix", format!("@{name}")),
        ("connect", format!("127.0.0.1:{}", probe::echo("127.0.0.1"))),
        ("connect", format!("127.0.0.2:{}", probe::echo("127.0.0.2"))),
        ("datagram", probe::datagram_echo().to_string()),
        ("variable", "CALLERS_TOKEN".into()),
        ("find_process", name),
        ("shell", "unshare --user true".into()),
    ]);
    // A process in the seal may have the same number as one outside, but has none so high.
    tries.extend((bystander.id() > 2048).then(|| ("signal", bystander.id().to_string())));
    let answers =
        tries.iter().map(|(verb, what)| (format!("{verb} {what}"), probe.ask(verb, what))).collect();
    bystander.wait().unwrap();
    answers
}

#[tokio::test]
async fn every_try_is_refused_in_a_seal() {
    let mut answers = tries(Access::Sealed).await;
    answers.retain(|(_, answer)| !answer.starts_with("refused"));
    assert_eq!(answers, []);
}

#[tokio::test]
async fn every_try_succeeds_under_full_access() {
    let mut answers = tries(Access::Full).await;
    answers.retain(|(_, answer)| !answer.starts_with("ok"));
    assert_eq!(answers, []);
}

#[tokio::test]
async fn it_has_the_sources_the_dependencies_the_shares_and_its_own_variables() {
    let ((fixture, home), port) = (scene(Access::Sealed).await, free_port());
    fixture.agent.call(fixture.request(&probe::ARGV, port).env("MODE", "test")).await.unwrap();
    let probe = Probe { port };
    let sources = ["app.js", "new.js", "to-app", ".eslintrc", ".config/tool.json", "vendor/lib/index.js"];
    for path in sources.into_iter().chain(["node_modules/left/index.js", ".venv/lib/site.py"]) {
        assert_eq!(probe.read(fixture.folder.join(path).display()), "ok dummy", "{path}");
    }
    assert_eq!(probe.read(home.join("sdk/lib.js").display()), "ok dummy");
    assert_eq!(probe.ask("names", home.path().display()), "ok sdk");
    assert_eq!(probe.ask("variable", "HOME"), format!("ok {}", home.path().display()));
    assert_eq!(probe.ask("variable", "MODE"), "ok test");
    for folder in ["/", "/etc", "/usr/bin", "/usr/lib", "/proc"] {
        assert_eq!(probe.ask("is_read_only", folder), "ok true", "{folder}");
    }
    let privileges =
        probe.ask("shell", "grep -E '^(Cap|NoNewPrivs|Seccomp:)' /proc/self/status | tr -d '\t\n0'");
    assert_eq!(privileges, "ok CapInh:CapPrm:CapEff:CapBnd:CapAmb:NoNewPrivs:1Seccomp:2");
    let outside = fs::read_link("/proc/self/ns/pid").unwrap();
    let inside = probe.ask("shell", "readlink /proc/self/ns/pid");
    assert!(inside.starts_with("ok pid:") && !inside.contains(outside.to_str().unwrap()), "{inside}");
}

#[tokio::test]
async fn writes_succeed_and_vanish_with_the_target() {
    let ((fixture, home), elsewhere) = (scene(Access::Sealed).await, Folder::empty());
    let state = || fixture.folder.git(&["status", "--porcelain", "--ignored", "--untracked-files=all"]);
    let (before, probe) = (state(), Probe::start(&fixture, "web").await);
    let outside = [
        home.join(".cache/a"),
        std::path::Path::new("/tmp").join(elsewhere.path().file_name().unwrap()).join("a"),
    ];
    let inside = ["app.js", "made/a", ".env", "node_modules/left/index.js", "node_modules/.cache/a"];
    for path in inside.map(|path| fixture.folder.join(path)).iter().chain(&outside) {
        assert_eq!(probe.ask("write", path.display()), "ok", "{path:?}");
        assert_eq!(probe.read(path.display()), "ok written");
        assert_ne!(fs::read_to_string(path).unwrap_or_default(), "written", "{path:?}");
    }
    assert_eq!(probe.ask("shell", "rm -r new.js .venv/lib && mv .config moved && chmod 0 probe.py"), "ok ");
    assert_eq!(Probe::start(&fixture, "other").await.read("app.js"), "ok dummy");

    fixture.room.stop_target("web").await.unwrap();
    let probe = Probe::start(&fixture, "web").await;
    assert_eq!([probe.read("app.js"), probe.read("made/a")], ["ok dummy", ABSENT]);
    assert_eq!(probe.read("node_modules/left/index.js"), "ok dummy");
    assert_eq!(state(), before);
}

#[tokio::test]
async fn writes_and_processes_are_bounded_as_the_check_says() {
    let (bounds, fixture) = (seal::check().unwrap(), sealed(&[]).await);
    let probe = Probe::start(&fixture, "web").await;
    assert_eq!(probe.ask("allocate", 1 << 20), "ok");
    assert_eq!(probe.ask("allocate", bounds.bytes + (1 << 20)), "refused OSError");
    assert_eq!(probe.ask("threads", 50), "ok");
    if let Some(processes) = bounds.processes {
        assert_eq!(probe.ask("threads", processes), "refused RuntimeError");
    }
}

#[tokio::test]
async fn no_argument_widens_it() {
    let (fixture, home) = scene(Access::Sealed).await;
    let (work, diary) = (&fixture.folder, home.join("diary.txt").display().to_string());
    let refusal = async |cwd, argv: &[&str]| {
        let request = RegisterTarget::new("web", cwd, argv.iter().copied(), free_port());
        fixture.agent.call(request).await.unwrap_err()
    };
    for cwd in [home.path().to_owned(), home.join("absent"), work.join(".."), home.join("sdk")] {
        let error = refusal(cwd, &["ls"]).await;
        assert_eq!(error.message(), "`cwd` must be in the work folder, since the room is sealed");
    }
    // A denied folder looks like one that does not exist.
    for name in ["private", ".git", "absent"] {
        let error = refusal(work.join(name), &["ls"]).await;
        assert_eq!(error.code(), Code::StartFailed);
        assert!(!error.message().contains("pay.csv") && !error.message().contains("output"), "{error}");
    }
    for (cwd, argv) in [("to-home", ["cat", "diary.txt"]), (".", ["cat", &diary]), (".", [&diary, ""])] {
        let error = refusal(work.join(cwd), &argv).await;
        assert!(!error.message().contains("dummy") && !error.message().contains("executable"), "{error}");
    }

    let port = free_port();
    let names = ["HOME", "NVM_DIR", "VIRTUAL_ENV", "TMPDIR", "PWD"].into_iter();
    let at_home = |request: RegisterTarget, name| request.env(name, home.path().to_str().unwrap());
    fixture.agent.call(names.fold(fixture.request(&probe::ARGV, port), at_home)).await.unwrap();
    assert_eq!(Probe { port }.read(&diary), ABSENT);
}
