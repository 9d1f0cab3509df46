//! The supervisor alone, with no host.

use std::error::Error as _;
use std::sync::{Arc, Mutex};

use arc_core::preview::{Command, ErrorKind, Masker, ServerState, Supervisor};
use arc_core::{Code, FullAccess};
use arc_tests::preview::{SERVER, get, processes_in, server_folder, stat};
use arc_tests::{Folder, eventually, free_port};

fn command(folder: &Folder) -> Command {
    Command::new(SERVER[0]).arg(SERVER[1]).current_dir(folder.path()).port(free_port())
}

#[tokio::test]
async fn every_change_is_reported_in_order() {
    let (folder, changes) = (server_folder(), Arc::new(Mutex::new(Vec::new())));
    let seen = Arc::clone(&changes);
    let command = command(&folder).on_change(move |change, status| {
        let change = format!("{change:?}");
        seen.lock().unwrap().push(format!("{} {:?}", change.split('(').next().unwrap(), status.state));
    });
    let server = Supervisor::new(&FullAccess::grant()).start(command).await.unwrap();
    assert_eq!(server.url(), format!("http://127.0.0.1:{}/", server.port()));

    get(server.port(), "/exit/3");
    let recovered = server.wait_for(|status| status.restarts == 1 && status.healthy).await.unwrap();
    assert_ne!(server.restart().await.unwrap().pid, recovered.pid);
    server.stop().await.unwrap();

    assert!(processes_in(folder.path()).is_empty());
    assert_eq!(server.logs().tail(9).lines, ["serving", "exiting with 3", "serving", "serving"]);
    assert_eq!(server.wait_for(|status| status.healthy).await, None);
    assert_eq!(*server.restart().await.unwrap_err().kind(), ErrorKind::Stopped);
    assert_eq!(
        changes.lock().unwrap().join(", "),
        "Started Starting, Healthy Running, Crashed Backoff, Restarting Backoff, Started Starting, \
         Healthy Running, Restarting Starting, Started Starting, Healthy Running, Stopped Stopped"
    );
}

#[tokio::test]
async fn dropping_the_server_or_revoking_its_permit_stops_it() {
    let (folder, permit) = (server_folder(), FullAccess::grant());
    let supervisor = Supervisor::new(&permit);
    drop(supervisor.start(command(&folder)).await.unwrap());
    eventually("it has gone", async || processes_in(folder.path()).is_empty()).await;

    let server = supervisor.start(command(&folder)).await.unwrap();
    permit.revoke();
    permit.released().await;
    assert!(processes_in(folder.path()).is_empty() && server.state() == ServerState::Stopped);
    assert_eq!(supervisor.start(command(&folder)).await.unwrap_err().code(), Code::FullAccessRequired);
}

#[tokio::test]
async fn an_error_has_its_kind_its_source_and_the_output() {
    let (folder, supervisor) = (server_folder(), Supervisor::new(&FullAccess::grant()));
    let error = supervisor.start(Command::new("/no/such/program").port(free_port())).await.unwrap_err();
    let source = error.source().unwrap().downcast_ref::<std::io::Error>().unwrap();
    assert_eq!((source.kind(), error.output()), (std::io::ErrorKind::NotFound, None));
    assert_eq!(supervisor.start(Command::new("true")).await.unwrap_err().code(), Code::InvalidArgument);

    folder.write("broken", "");
    let error = supervisor.start(command(&folder)).await.unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Exited { status, .. } if status.code() == Some(1)));
    assert_eq!(error.output().unwrap(), ["the configuration is broken"]);
    assert_eq!(arc_core::Error::from(error).code(), Code::StartFailed);
}

#[tokio::test]
async fn a_port_is_claimed_before_its_server_listens() {
    let supervisor = Supervisor::new(&FullAccess::grant());
    let command = Command::new("sleep").arg("600").port(free_port());
    let first = supervisor.spawn(command.clone()).unwrap();
    assert_eq!(*supervisor.spawn(command.clone()).unwrap_err().kind(), ErrorKind::PortClaimed(first.port()));
    first.stop().await.unwrap();
    supervisor.spawn(command).unwrap().stop().await.unwrap();
}

#[tokio::test]
async fn the_umask_and_nice_value_are_the_commands_and_masking_is_by_choice() {
    let command = Command::new("sh").args(["-c", "umask; nice; echo $API_KEY"]).env("API_KEY", "dummy-4711");
    let command = command.umask(0o027).nice(19).port(free_port());
    let supervisor = Supervisor::new(&FullAccess::grant());
    let plain = supervisor.start(command.clone()).await.unwrap_err();
    assert_eq!(plain.output().unwrap(), ["0027", "19", "dummy-4711"]);
    let masked = supervisor.masker(&Masker::new()).start(command).await.unwrap_err();
    assert_eq!(masked.output().unwrap()[2], "[masked]");
}

/// Which of the two happens depends on this process's privileges.
#[tokio::test]
async fn a_lower_nice_value_is_granted_or_warned_of() {
    let folder = server_folder();
    let server = Supervisor::new(&FullAccess::grant()).start(command(&folder).nice(-3)).await.unwrap();
    let status = server.status();
    let nice = stat(status.pid.unwrap()).unwrap().remove(16);
    let warning = format!("it runs at nice {nice}, not -3");
    assert_eq!(status.warnings.iter().any(|text| text.starts_with(&warning)), nice != "-3", "{status:?}");
    server.stop().await.unwrap();
}
