//! The browser as a library, with no host.

use std::io::{Read, Write};
use std::net::TcpStream;

use arc_core::FullAccess;
use arc_core::browser::{Area, Browser, CloseReason, Error, Expectation, Refusal, Role};
use arc_tests::Folder;
use arc_tests::browser::Site;
use arc_tests::preview::processes_in;
use listeners::SocketState;

use crate::failing::scratch_folders;

#[tokio::test]
async fn a_page_is_operated_through_typed_nodes_and_fails_with_typed_errors() {
    let form = "<title>Form</title><input aria-label=Name><button disabled>Undo</button>
        <button onclick=\"this.after('Saved')\">Save</button>";
    let folder = Folder::with(&[("form.html", form)]);
    let (site, permit) = (Site::serve(folder.path()).await, FullAccess::grant());
    let mut page = Browser::launch(&permit).await.unwrap().open(site.url("form.html")).await.unwrap();

    let tree = page.tree().await.unwrap();
    let [name, undo, save] = Vec::from_iter(tree.controls()).try_into().unwrap();
    assert_eq!((name.role, &*save.name, &*page.location().title), (Role::Textbox, "Save", "Form"));
    assert!(matches!(page.click(undo).await, Err(Error::Refused { refusal: Refusal::Disabled, .. })));
    page.type_text(name, "Ada").await.unwrap();
    assert!(matches!(page.click(save).await, Err(Error::StaleRef(_))));
    assert!(matches!(page.click("button").await, Err(Error::Ambiguous { count: 2, .. })));
    page.click(r#"button "Save""#).await.unwrap();
    page.expect(&Expectation::new().text("Saved").clean()).await.unwrap();
    assert!(page.screenshot(Area::Viewport).await.unwrap().png.starts_with(b"\x89PNG"));
    assert!(page.goto("file:///").await.is_err());

    permit.revoke();
    permit.released().await;
    assert!(matches!(page.tree().await, Err(Error::Closed(CloseReason::Revoked))));
}

#[tokio::test]
async fn the_driver_shows_no_secret_to_other_users_and_answers_none_of_their_connections() {
    let mark = Folder::empty();
    let variables = std::env::vars_os().chain([("ARC_TEST".into(), mark.path().into())]);
    let browser = Browser::builder().environment(variables).launch(&FullAccess::grant()).await.unwrap();
    assert!(browser.is_private());
    let [scratch] = scratch_folders(mark.path()).try_into().unwrap();
    let family = processes_in(&scratch);
    let read = |pid: &u32, file| {
        String::from_utf8_lossy(&std::fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default())
            .into_owned()
    };
    let variables: String = family.iter().map(|pid| read(pid, "environ")).collect();
    let secret = variables.split('\0').find_map(|entry| entry.strip_prefix("ARC_DRIVER_TOKEN=")).unwrap();
    assert!(family.iter().all(|pid| !read(pid, "cmdline").contains(secret)));

    let mut sockets = Vec::from_iter(listeners::get_all().unwrap());
    sockets.retain(|socket| socket.state == SocketState::Listen && family.contains(&socket.process.pid));
    assert!(!sockets.is_empty());
    for socket in sockets {
        let answer = |opening: &str| {
            let mut stream = TcpStream::connect(socket.socket).unwrap();
            stream
                .write_all(format!("{opening}GET /status HTTP/1.1\r\nHost: localhost\r\n\r\n").as_bytes())
                .unwrap();
            let mut start = [0; 12];
            stream.read_exact(&mut start).ok().map(|()| start)
        };
        assert_eq!(
            [answer(""), answer(&"0".repeat(32)), answer(secret)],
            [None, None, Some(*b"HTTP/1.1 200")]
        );
    }
}
