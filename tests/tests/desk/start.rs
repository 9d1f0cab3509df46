//! The command `arc desk`.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use arc_tests::Folder;
use arc_tests::cli::Cli;

/// Runs the command until it has printed its address and a note with these words. Returns both.
fn announced(mut command: Command, words: &str) -> (String, String) {
    let mut desk = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let url = BufReader::new(desk.stdout.as_mut().unwrap()).lines().next().expect("a URL").unwrap();
    let mut notes = BufReader::new(desk.stderr.as_mut().unwrap()).lines().map(Result::unwrap);
    let note = notes.find(|note| note.contains(words)).expect(words);
    desk.kill().unwrap();
    desk.wait().unwrap();
    (url, note)
}

#[test]
fn it_shows_the_rooms_that_exist_and_makes_none_of_the_home_folder() {
    let folder = Folder::with(&[("shop/src/a.md", ""), ("downloads/a.md", ""), ("blog/a.md", "")]);
    let cli = Cli::new(folder.path());
    let shown = |within: &str, more: &[&str]| {
        let mut command = cli.command(&[more, &["desk", "--no-open"]].concat());
        command.current_dir(folder.join(within)).env("HOME", folder.path());
        announced(command, "Ctrl-C").0.split_once('#').map(|(_, room)| room.to_owned())
    };
    let rooms = || cli.data(&["room", "list"])["rooms"].as_array().unwrap().len();

    assert_eq!((shown("", &[]), rooms()), (None, 0));
    let shop = shown("shop", &[]);
    assert!(shop.as_ref().unwrap().starts_with("shop-"));
    assert_eq!(shown("shop/src", &[]), shop);
    assert_eq!((shown("", &[]), shown("downloads", &[]), rooms()), (None, None, 1));
    assert!(shown("", &["-C", "blog"]).unwrap().starts_with("blog-"));
}

#[test]
fn it_says_why_no_browser_opened() {
    let folder = Folder::empty();
    let cli = Cli::new(folder.path());
    for (browser, why) in [("false", "false: exit status: 1"), ("./absent", "./absent: No such file")] {
        let mut command = cli.command(&["desk"]);
        command.env("BROWSER", browser);
        let (_, note) = announced(command, "no browser");
        assert!(note.contains(why), "{note}");
    }
}
