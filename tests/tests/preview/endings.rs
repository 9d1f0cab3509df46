//! Nothing survives, however a target ends.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use arc_core::tools::{RegisterTarget, StopTarget};
use arc_core::{Access, Code, Host};
use arc_tests::cli::built;
use arc_tests::preview::{FAMILY, SERVER, Web, fixture, get, parent, processes_in, server_folder, stat};
use arc_tests::{Fixture, eventually, free_port, kill, listening, repository_root};
use rustix::process::{Pid, Signal};
use serde_json::json;

/// The shell, the server, the `setsid` child, the double fork, the stubborn pair, the suspended one.
const FAMILY_SIZE: usize = 7;

/// A running [`FAMILY`], and the pid of its keeper.
async fn family() -> (Fixture, u32) {
    let fixture = fixture().await;
    let target = fixture.agent.call(fixture.request(&FAMILY, free_port())).await.unwrap();
    whole_family(fixture.folder.path()).await;
    (fixture, parent(target.pid.unwrap()))
}

async fn whole_family(folder: &Path) {
    eventually("the whole family runs", async || processes_in(folder).len() == FAMILY_SIZE).await;
}

/// Not even a zombie is left of the keeper.
fn is_gone(folder: &Path, keeper: u32) -> bool {
    processes_in(folder).is_empty() && stat(keeper).is_none()
}

#[tokio::test]
async fn a_stop_ends_the_family_and_no_one_else() {
    let (fixture, keeper) = family().await;
    let mut bystander = Command::new("sleep").arg("600").spawn().unwrap();
    fixture.agent.call(StopTarget::new("web")).await.unwrap();
    assert!(is_gone(fixture.folder.path(), keeper));
    assert_eq!(bystander.try_wait().unwrap(), None);
    bystander.kill().and_then(|()| bystander.wait()).unwrap();
}

#[tokio::test]
async fn a_downgrade_a_removal_and_a_shutdown_return_when_all_has_gone() {
    let end = async |how: &str| {
        let (fixture, keeper) = family().await;
        match how {
            "downgrade" => fixture.room.set_access(Access::Safe).await.unwrap(),
            "removal" => fixture.room.remove().await.unwrap(),
            _ => fixture.host.shutdown().await,
        }
        assert!(is_gone(fixture.folder.path(), keeper) && fixture.room.targets().is_empty(), "{how}");
        assert_eq!(fixture.events(), ["started", "healthy", "stopped"], "{how}");
    };
    tokio::join!(end("downgrade"), end("removal"), end("shutdown"));
}

#[tokio::test]
async fn an_unfinished_start_leaves_nothing() {
    let end = async |how: &str| {
        let fixture = fixture().await;
        fixture.folder.write("sick", "");
        let request = fixture.request(&FAMILY, free_port()).timeout(Duration::from_secs(3600));
        let agent = fixture.agent.clone();
        let start = tokio::spawn(async move { agent.call(request).await.unwrap_err().code() });
        whole_family(fixture.folder.path()).await;
        match how {
            "downgrade" => fixture.room.set_access(Access::Safe).await.unwrap(),
            "stop" => fixture.room.stop_target("web").await.unwrap(),
            _ => {
                start.abort();
                eventually("it is undone", async || fixture.room.targets().is_empty()).await;
            }
        }
        assert!(fixture.processes().is_empty() && fixture.room.targets().is_empty(), "{how}");
        start.await.ok()
    };
    let codes = tokio::join!(end("downgrade"), end("stop"), end("cancel"));
    assert_eq!(codes, (Some(Code::FullAccessRequired), Some(Code::StartFailed), None));
}

#[tokio::test]
async fn a_stop_waits_at_every_moment_of_a_start() {
    let fixture = fixture().await;
    for turns in 0..40 {
        let stop = async {
            while fixture.room.targets().is_empty() {
                tokio::task::yield_now().await;
            }
            for _ in 0..turns {
                tokio::task::yield_now().await;
            }
            fixture.room.stop_target("web").await.unwrap();
            assert_eq!(fixture.processes(), [0; 0], "after {turns} turns");
        };
        let (start, ()) =
            tokio::join!(fixture.agent.call(fixture.request(&["sleep", "600"], free_port())), stop);
        assert_eq!(start.unwrap_err().code(), Code::StartFailed);
    }
}

#[tokio::test]
async fn a_failed_start_leaves_nothing() {
    let fixture = fixture().await;
    fixture.folder.write("broken", "");
    let error = fixture.agent.call(fixture.request(&FAMILY, free_port())).await.unwrap_err();
    assert!(error.message().contains("the configuration is broken"), "{error}");
    assert!(fixture.processes().is_empty());
    assert_eq!(fixture.events(), ["started", "failed"]);
}

#[tokio::test]
async fn a_restart_ends_the_old_family_first() {
    let (fixture, keeper) = family().await;
    let old = fixture.processes();
    get(fixture.room.targets()[0].port, "/exit/1");
    fixture.until("it is started again", |target| target.restarts == 1).await;
    assert!(old.iter().chain([&keeper]).all(|&pid| stat(pid).is_none()));
}

#[test]
fn dropping_the_host_or_its_runtime_is_enough() {
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let (idle, dropped) = (runtime(), runtime());
    let (Fixture { host, folder, room: _room, .. }, first_keeper) = idle.block_on(family());
    let (second, second_keeper) = dropped.block_on(family());
    drop((host, dropped));
    assert!(second.room.targets().is_empty());
    runtime().block_on(eventually("both have gone", async || {
        is_gone(folder.path(), first_keeper) && is_gone(second.folder.path(), second_keeper)
    }));
}

/// The test runs itself again as the host that is killed, and without root.
#[tokio::test]
async fn killing_the_host_ends_the_family() {
    const NOBODY: u32 = 65534;
    if let (Ok(folder), Ok(port)) = (std::env::var("HOST_FOLDER"), std::env::var("HOST_PORT")) {
        let host = Host::builder().build().unwrap();
        let room = host.room(&folder).unwrap();
        room.set_access(Access::Full).await.unwrap();
        let request = RegisterTarget::new("web", &folder, FAMILY, port.parse().unwrap());
        assert_eq!(room.agent("victim").call(request).await.unwrap().warnings, [""; 0]);
        std::fs::write(Path::new(&folder).join("ready"), "").unwrap();
        // Until it is killed, or the test that started it has ended.
        return drop(tokio::task::spawn_blocking(|| std::io::stdin().lines().count()).await);
    }
    let (folder, port) = (server_folder(), free_port());
    std::fs::set_permissions(folder.path(), PermissionsExt::from_mode(0o777)).unwrap();
    let mut command = Command::new("/proc/self/exe");
    command.args(["--exact", "endings::killing_the_host_ends_the_family", "--nocapture"]).current_dir("/");
    command
        .env("HOST_FOLDER", folder.path())
        .env("HOST_PORT", port.to_string())
        .env("TMPDIR", "/no/such/folder");
    if rustix::process::geteuid().is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    let mut host = command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    eventually("the host has its target", async || folder.join("ready").exists()).await;
    whole_family(folder.path()).await;

    rustix::process::kill_process_group(Pid::from_child(&host), Signal::KILL).unwrap();
    host.wait().unwrap();
    eventually("all has gone", async || processes_in(folder.path()).is_empty()).await;
    assert!(!listening(port));
}

#[tokio::test]
async fn a_python_host_that_has_forked_and_muted_its_signals_is_no_different() {
    let fixture = fixture().await;
    let script = "trap 'touch asked; exit' TERM; sh family.sh python3 server.py & wait";
    let arguments = fixture.arguments(free_port(), json!({"argv": ["sh", "-c", script]}));
    let mut command = Command::new("python3");
    command.arg(repository_root().join("tests/src/preview/careless_host.py")).arg(built("libarc_ffi.so"));
    let mut host =
        command.arg(fixture.folder.path()).arg(arguments.to_string()).stdin(Stdio::piped()).spawn().unwrap();
    let _keeps_the_fork_alive = host.stdin.take();
    assert_eq!(host.wait().unwrap().signal(), Some(Signal::KILL.as_raw()));
    eventually("all has gone", async || fixture.processes().is_empty()).await;
    assert!(fixture.folder.join("asked").exists(), "the target inherited the host's view of TERM");
}

#[tokio::test]
async fn a_server_gets_one_term_and_time_to_act_on_it() {
    let fixture = fixture().await;
    let script =
        "trap 'echo term >> signals' TERM; python3 server.py & wait; sleep 0.3; echo done >> signals";
    fixture.agent.call(fixture.request(&["sh", "-c", script], free_port())).await.unwrap();
    fixture.room.stop_target("web").await.unwrap();
    assert_eq!(std::fs::read_to_string(fixture.folder.join("signals")).unwrap(), "term\ndone\n");
}

#[tokio::test]
async fn a_killed_keeper_takes_its_group_along_and_counts_as_a_crash() {
    let fixture = fixture().await;
    let request = fixture.request(&["sh", "-c", "python3 server.py; :"], free_port());
    let keeper = parent(fixture.agent.call(request).await.unwrap().pid.unwrap());
    let old = fixture.processes();
    kill(keeper);
    fixture.until("it is back", |target| target.restarts == 1 && target.healthy).await;
    assert!(fixture.processes().iter().all(|pid| !old.contains(pid)));
}

#[tokio::test]
async fn a_target_inherits_no_descriptor_of_the_hosts() {
    // As a C program's would be, this one is not closed on exec.
    let _inheritable = rustix::io::dup(std::fs::File::open("/dev/null").unwrap()).unwrap();
    let fixture = fixture().await;
    let request = fixture.request(&["sh", "-c", "ls /proc/$$/fd; :"], free_port());
    let error = fixture.agent.call(request).await.unwrap_err();
    assert!(error.message().ends_with("output:\n  | 0\n  | 1\n  | 2"), "{error}");
}

#[tokio::test]
async fn a_server_without_address_reuse_can_be_started_again_at_once() {
    let (fixture, port) = (fixture().await, free_port());
    for _ in 0..3 {
        fixture.agent.call(fixture.request(&[SERVER[0], SERVER[1], "--no-reuse"], port)).await.unwrap();
        fixture.room.stop_target("web").await.unwrap();
    }
}
