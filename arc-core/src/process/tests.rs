//! What only the crate can reach. The preview tests cover the rest through the public API.

use tokio::io::AsyncReadExt;

use super::*;

fn shell(script: &str) -> Command {
    Command::new(["sh", "-c", script], "/", std::env::vars_os().collect())
}

#[tokio::test]
async fn both_streams_and_the_status_arrive() {
    let (process, mut output) =
        shell("echo $$; echo err >&2; exit 3").start(&FullAccess::grant()).await.unwrap();
    let mut text = String::new();
    output.read_to_string(&mut text).await.unwrap();
    assert_eq!(text, format!("{}\nerr\n", process.pid()));
    assert_eq!(process.exited().await.to_string(), "exited with status 3");
}

#[tokio::test]
async fn a_revocation_kills_and_removes_the_scratch_folder_before_the_hold_goes() {
    let (access, folder) = (FullAccess::grant(), TempDir::new().unwrap());
    let path = folder.path().to_owned();
    let (process, _output) = shell("sleep 600 & cat").scratch(folder).start(&access).await.unwrap();
    assert!(
        process.descendants().contains(process.pid()) && !process.descendants().contains(std::process::id())
    );
    access.revoke();
    access.released().await;
    assert!(!path.exists());
    assert_eq!(process.exited().await.to_string(), "was killed by signal 9 (SIGKILL)");
    assert!(matches!(shell("true").start(&access).await, Err(ProcessError::Revoked(_))));
}

#[tokio::test]
async fn the_keeper_removes_the_scratch_folder_by_itself() {
    let (folder, mut command) = (TempDir::new().unwrap(), shell("true"));
    command.order.scratch = Some(folder.path().to_owned());
    command.start(&FullAccess::grant()).await.unwrap().0.stop().await.unwrap();
    assert!(!folder.path().exists());
}

#[tokio::test]
async fn a_missing_program_is_told_from_a_failed_keeper() {
    let outcome = Command::new(["/no/such/program"], "/", Vec::new()).start(&FullAccess::grant()).await;
    assert!(matches!(outcome, Err(ProcessError::Exec(error)) if error.kind() == io::ErrorKind::NotFound));
}
