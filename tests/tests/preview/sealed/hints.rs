//! A start that fails for want of a file or a port names the command that grants it.

use std::os::unix::fs::PermissionsExt;

use arc_core::Error;
use arc_tests::preview::Web;
use arc_tests::{Fixture, Folder, free_port, probe};

use super::sealed;
use crate::shown;

/// The error of a probe that has to do something first.
async fn failure(fixture: &Fixture, first: &str) -> Error {
    let code = format!("{first}; import probe");
    fixture.agent.call(fixture.request(&["python3", "-c", &code], free_port())).await.unwrap_err()
}

fn first_line(error: &Error) -> &str {
    error.message().lines().next().unwrap()
}

#[tokio::test]
async fn a_hidden_file_an_ignored_module_a_file_outside_and_a_port() {
    let files = [(".env", ""), (".gitignore", "local_settings.py\n"), ("local_settings.py", "")];
    let (fixture, outside) = (sealed(&files).await, Folder::with(&[("my sdk/a.json", "")]));
    let (work, database) = (fixture.folder.path().display(), probe::echo("127.0.0.1"));
    let far = outside.join("my sdk/a.json").display().to_string();
    let steps = [
        ("open('.env')".to_owned(), format!("--share {work}/.env")),
        ("import local_settings".into(), format!("--share {work}/local_settings.py")),
        (format!("open('{far}')"), format!("--share '{far}'")),
        (
            format!(
                "import socket\ntry: socket.create_connection(('127.0.0.1', {database}))\nexcept OSError as e: exit(f'port {database}: {{e}}')\npass"
            ),
            format!("--reach {database}"),
        ),
    ];
    for (first, flag) in &steps {
        let error = failure(&fixture, first).await;
        assert!(error.message().contains("it probably needs"), "{error}");
        assert!(error.hint().unwrap().contains(&format!("arc room set {flag}")), "{:?}", error.hint());
    }

    let grant = |settings: &mut arc_core::Settings| {
        settings.share.extend([".env", "local_settings.py", &far].map(Into::into));
        settings.reach.push(database);
    };
    fixture.room.update(grant).await.unwrap();
    let code = format!("{}\nimport probe", steps.map(|(first, _)| first).join("\n"));
    fixture.agent.call(fixture.request(&["python3", "-c", &code], free_port())).await.unwrap();
}

#[tokio::test]
async fn a_program_on_the_callers_path() {
    let (mut fixture, tools) = (sealed(&[]).await, Folder::with(&[("kit/bin/serve", "#!/bin/sh\n")]));
    std::fs::set_permissions(tools.join("kit/bin/serve"), PermissionsExt::from_mode(0o755)).unwrap();
    fixture.agent = fixture.agent.clone().with_environment([("PATH", tools.join("kit/bin"))]);
    let error = fixture.agent.call(fixture.request(&["serve"], free_port())).await.unwrap_err();
    insta::assert_snapshot!(shown(&error, &[(&tools.path().display(), "TOOLS")]), @r#"
    start_failed: the program "serve" was not found; it probably needs TOOLS/kit, which the seal lacks
    hint: ask the operator to share it (arc room set --share TOOLS/kit); otherwise check its name, install it, or give its path; the PATH is the caller's
    "#);
}

#[tokio::test]
async fn nothing_denied_and_no_credential_is_suggested() {
    let (fixture, home) =
        (sealed(&[("pay.csv", "")]).await, Folder::with(&[(".ssh/dummy", ""), (".netrc", "")]));
    fixture.room.update(|settings| settings.deny.push("*.csv".into())).await.unwrap();
    for path in [fixture.folder.join("pay.csv"), home.join(".ssh/dummy"), home.join(".netrc")] {
        let error = failure(&fixture, &format!("open({path:?})")).await;
        assert!(
            !first_line(&error).contains("probably") && !error.hint().unwrap().contains("--share"),
            "{error}"
        );
    }
}

#[tokio::test]
async fn a_download_is_said_to_be_impossible() {
    // What npm prints when no name can be resolved.
    let error = failure(&sealed(&[]).await, "exit('npm error code EAI_AGAIN')").await;
    assert!(first_line(&error).contains("it probably needs the internet, which the seal lacks"), "{error}");
    assert!(error.hint().unwrap().starts_with("no setting grants that"), "{:?}", error.hint());
}
