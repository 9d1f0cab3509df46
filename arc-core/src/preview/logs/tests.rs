use super::buffer::MAX_BYTES;
use super::*;

/// The lines, which must not depend on where the chunks end.
fn lines(output: &[u8]) -> Vec<String> {
    let [whole, by_byte] = [output.len(), 1].map(|size| {
        let logs = Logs::new(Masker::new());
        output.chunks(size).for_each(|chunk| logs.write(chunk));
        logs.tail(usize::MAX).lines
    });
    assert_eq!(whole, by_byte);
    whole
}

#[test]
fn escapes_and_controls_are_removed() {
    assert_eq!(lines(b"\x1b[1;32mready\x1b[0m\tin 3\x07 ms\x1b[2K\r\n"), ["ready\tin 3 ms"]);
    assert_eq!(lines(b"\x1b]8;;http://a/\x1b\\link\x1b]8;;\x07 \x1b(B\x1bc\x1bPq\x1b\\end"), ["link end"]);
    assert_eq!(lines(b"a\x1b]0;never ends\nb\x1b[\n\nc\0\xc2\x9b"), ["a", "b", "", "c"]);
    assert_eq!(lines("\x1b]0;語 ✜ title\x07語 ✜".as_bytes()), ["語 ✜"]);
    assert_eq!(lines(b"10%\r50%\r100%\r\nnext\r"), ["100%", "next"]);
    assert_eq!(lines(b"caf\xc3\xa9 \xff\xfe"), ["café \u{fffd}\u{fffd}"]);
}

#[test]
fn a_long_line_is_broken_between_characters() {
    let line = "語".repeat(10_000);
    let pieces = lines(line.as_bytes());
    assert_eq!((pieces.len(), pieces.concat()), (4, line));
    assert!(lines(&[0x80; 30_000]).iter().all(|piece| piece.chars().count() <= MAX_LINE_BYTES + 3));
}

#[test]
fn only_the_newest_whole_lines_are_kept() {
    let logs = Logs::new(Masker::new());
    (0..400_000).for_each(|number| logs.write(format!("line {number}\n").as_bytes()));
    assert!(logs.0.buffer.lock().bytes.len() <= MAX_BYTES);
    let Tail { lines, earlier } = logs.tail(2);
    assert_eq!(lines, ["line 399998", "line 399999"]);
    assert_eq!(logs.tail(usize::MAX).lines[0], format!("line {}", 399_998 - earlier));
}

#[tokio::test]
async fn a_follower_sees_each_byte_once_and_is_told_of_a_gap() {
    let logs = Logs::new(Masker::new());
    logs.write(b"old\nnew\nContinue?");
    let mut follower = logs.follow(2);
    assert_eq!(follower.next().await.unwrap(), ["new"]);
    assert_eq!(follower.next().await.unwrap(), ["Continue?"]);
    logs.write(b"\nyes\n");
    assert_eq!(follower.next().await.unwrap(), ["yes"]);
    logs.write(&b"flood\n".repeat(MAX_BYTES));
    logs.close();
    assert!(follower.next().await.unwrap()[0].ends_with("came too fast to follow]"));
    assert_eq!(follower.next().await, None);
}

#[test]
fn a_secret_is_masked_wherever_its_line_is_broken_or_its_tail_begins() {
    let masker = Masker::new();
    masker.add_variable("KEY", "QWERTYUIOP");
    masker.add_variable("PEM_KEY", "QWERT\nYUIOP\nZ");
    for before in MAX_LINE_BYTES - 11..=MAX_LINE_BYTES {
        let logs = Logs::new(masker.clone());
        logs.write(format!("{}QWERT\x1b[1mYUIOP.\nQWERT\r\nYUIOP\r\nZ\n", ".".repeat(before)).as_bytes());
        for count in 1..=5 {
            let text = logs.tail(count).lines.concat();
            assert!(!text.contains(char::is_uppercase), "{before}, {count}: {}", text.trim_matches('.'));
        }
        assert!(logs.find("uiop", 9).lines.is_empty());
    }
}

#[test]
fn a_collapsed_line_ends_with_its_count() {
    let logs = Logs::new(Masker::new());
    logs.write(b"ready\n");
    for number in 0..4 {
        let _probing = logs.probing();
        logs.probe_requests("/");
        logs.write(
            format!("GET / 200 in {number}ms\n{}", if number == 1 { "Error\n" } else { "" }).as_bytes(),
        );
    }
    assert_eq!(logs.tail(9).lines, ["ready", "GET / 200 in 0ms [repeated by 3 health probes]", "Error"]);
    assert_eq!(logs.tail(1).lines, ["Error"]);
    assert_eq!(logs.find("ERR", 9).lines, ["Error"]);
}
