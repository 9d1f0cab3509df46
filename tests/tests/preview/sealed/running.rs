//! Health, logs, restarts and endings are as under Full Access.

use arc_core::preview::{Command, Supervisor};
use arc_core::seal::Seal;
use arc_core::{Access, Code, FullAccess, Scope};
use arc_tests::preview::{FAMILY, SERVER, Web, get, parent, processes_in, server_folder, stat};
use arc_tests::probe::{self, ABSENT, Probe};
use arc_tests::{Fixture, eventually, free_port, kill, listening};

async fn fixture() -> Fixture {
    Fixture::new(server_folder()).sealed().await
}

#[tokio::test]
async fn a_server_is_probed_logged_and_restarted() {
    let (fixture, port) = (fixture().await, free_port());
    let target = fixture.agent.call(fixture.request(&SERVER, port)).await.unwrap();
    assert_eq!((&target.url, &target.warnings), (&format!("http://127.0.0.1:{port}/"), &vec![]));
    assert_eq!(fixture.processes(), [target.pid.unwrap()]);

    get(port, "/exit/3");
    fixture.until("it is back", |target| target.restarts == 1 && target.healthy).await;
    assert_eq!(fixture.logs(), ["serving", "exiting with 3", "serving"]);
    let crashes = fixture.details(|kind| matches!(kind, arc_core::event::EventKind::TargetCrashed { .. }));
    assert!(crashes[0].contains("status 3"), "{crashes:?}");
    fixture.folder.write("sick", "");
    fixture.until("it is unhealthy", |target| !target.healthy).await;
}

#[tokio::test]
async fn a_failed_start_is_explained_in_the_same_words() {
    let scripts = ["echo broken; exit 7", "kill -KILL $$", "sleep 600 &"];
    let programs = [&["no-such-program"][..], &["./server.py"], &["python3 server.py"], &["family.sh"]];
    let (sealed, full) = (fixture().await, Fixture::new(server_folder()).full().await);
    for argv in scripts.map(|script| vec!["sh", "-c", script]).into_iter().chain(programs.map(Vec::from)) {
        let port = free_port();
        let refusal = async |room: &Fixture| room.agent.call(room.request(&argv, port)).await.unwrap_err();
        let (ours, theirs) = (refusal(&sealed).await, refusal(&full).await);
        assert_eq!((ours.code(), ours.message()), (Code::StartFailed, theirs.message()));
        assert!(sealed.processes().is_empty() && !listening(port));
    }
}

#[tokio::test]
async fn nothing_survives_however_it_ends() {
    let end = async |how: &str| {
        let (fixture, port) = (fixture().await, free_port());
        let command = fixture.agent.call(fixture.request(&FAMILY, port)).await.unwrap().pid.unwrap();
        let helpers: Vec<_> =
            std::iter::successors(Some(parent(command)), |pid| Some(parent(*pid))).take(3).collect();
        let family = fixture.processes();
        assert!(family.len() >= 6, "{family:?}");
        match how {
            "stop" => fixture.room.stop_target("web").await.unwrap(),
            "safe" => fixture.room.set_access(Access::Safe).await.unwrap(),
            "full" => fixture.room.set_access(Access::Full).await.unwrap(),
            "shutdown" => fixture.host.shutdown().await,
            _ => {
                // Unlike an unsealed target's, not even what has left the process group outlives the keeper.
                kill(helpers[2]);
                fixture.until("it is back", |target| target.restarts == 1 && target.healthy).await;
                assert!(fixture.processes().iter().all(|pid| !family.contains(pid)));
                return fixture.host.shutdown().await;
            }
        }
        assert!(fixture.processes().is_empty() && !listening(port), "{how}");
        assert!(helpers.iter().all(|pid| stat(*pid).is_none()), "{how}");
    };
    tokio::join!(end("stop"), end("safe"), end("full"), end("shutdown"), end("keeper"));
}

#[tokio::test]
async fn a_stop_waits_at_every_moment_of_a_start() {
    let (fixture, port) = (fixture().await, free_port());
    for delay in (0..20).map(|step| std::time::Duration::from_millis(step * 2)) {
        let stop = async {
            while fixture.room.targets().is_empty() {
                tokio::task::yield_now().await;
            }
            tokio::time::sleep(delay).await;
            fixture.room.stop_target("web").await.unwrap();
            assert_eq!((fixture.processes(), listening(port)), (vec![], false), "after {delay:?}");
        };
        let (start, ()) = tokio::join!(fixture.agent.call(fixture.request(&["sleep", "600"], port)), stop);
        assert_eq!(start.unwrap_err().code(), Code::StartFailed);
    }
}

#[tokio::test]
async fn the_public_supervisor_seals_too_and_gives_one_term() {
    let (folder, port) = (probe::folder(&[("pay.csv", "dummy"), ("keys/a", "dummy")]), free_port());
    let (open, closed) = (probe::echo("127.0.0.1"), probe::echo("127.0.0.1"));
    let scope = Scope::new(folder.path()).unwrap().deny("*.csv").unwrap();
    let seal = Seal::builder(scope).share_toolchains().hide("keys").reach(open).build().unwrap();
    let script = "trap 'echo term' TERM; python3 probe.py & wait; sleep 0.3; echo done";
    let command = Command::new("sh").args(["-c", script]).current_dir(seal.folder()).port(port);
    let server = Supervisor::new(&FullAccess::grant()).seal(&seal).start(command).await.unwrap();
    let probe = Probe { port };
    assert_eq!([probe.read("pay.csv"), probe.read("keys/a")], [ABSENT; 2]);
    assert!(probe.reaches(open) && !probe.reaches(closed));

    server.stop().await.unwrap();
    let lines = server.logs().tail(10).lines;
    assert_eq!(lines[lines.len() - 2..], ["term", "done"]);
    assert_eq!(lines.iter().filter(|line| *line == "term").count(), 1);
    eventually("all has gone", async || processes_in(folder.path()).is_empty()).await;
}
