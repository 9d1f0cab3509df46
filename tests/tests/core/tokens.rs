//! Arc's o200k counter against tiktoken's.

use arc_core::Host;
use arc_tests::{repository_root, tokens};

#[test]
fn real_text_counts_the_same() {
    let host = Host::builder().build().unwrap();
    for file in ["Cargo.lock", "README.md", "arc-core/src/text.rs", "tests/package-lock.json"] {
        let text = std::fs::read_to_string(repository_root().join(file)).unwrap();
        assert_eq!(host.count_tokens(&text), tokens(&text), "{file}");
    }
}

#[test]
fn random_mixtures_of_every_class_count_the_same() {
    const BITS: &[&str] = &[
        "a",
        "the",
        "Zz",
        "HTTP",
        "ǅ",
        "ʰ",
        "日本語",
        "の",
        "한",
        "Привет",
        "\u{301}",
        "ि",
        "1",
        "2026",
        "²",
        "Ⅷ",
        " ",
        "  ",
        "\t",
        "\n",
        "\r\n",
        "\u{a0}",
        "\u{3000}",
        "\u{85}",
        "'",
        "'s",
        "'LL",
        "'ſ",
        "/",
        ".",
        "==",
        "🦀",
        "\0",
        "<|endoftext|>",
    ];
    let (host, mut random) = (Host::builder().build().unwrap(), fastrand::Rng::with_seed(7));
    for _ in 0..20_000 {
        let text: String = (0..random.usize(..12))
            .map(|_| {
                if random.u8(..20) == 0 {
                    random.char(..'\u{20000}').into()
                } else {
                    BITS[random.usize(..BITS.len())].to_owned()
                }
            })
            .collect();
        assert_eq!(host.count_tokens(&text), tokens(&text), "{text:?}");
    }
}

#[test]
fn long_runs_count_the_same() {
    let host = Host::builder().build().unwrap();
    for unit in [" ", "a", "=", "ab", "語", "\n", "A"] {
        let text = unit.repeat(3001);
        assert_eq!(host.count_tokens(&text), tokens(&text), "{unit:?}");
    }
}

#[test]
fn a_run_too_long_to_merge_whole_is_counted_a_little_high() {
    let host = Host::builder().build().unwrap();
    for unit in [" ", "-", "ab"] {
        let text = unit.repeat(40_000);
        let (ours, exact) = (host.count_tokens(&text), tokens(&text));
        assert!((exact..exact + exact / 50).contains(&ours), "{unit:?}: {ours} for {exact}");
    }
}
