//! Lays the o200k vocabulary out as a table that needs no loading.

#[path = "../src/budget/o200k/layout.rs"]
mod layout;

use std::path::PathBuf;

use layout::{OFFSET_SHIFT, RANK_SHIFT, SLOTS, Slot, TAG_SHIFT};

/// The ranks from here on are special tokens, which text never encodes to.
const ORDINARY_TOKENS: u32 = 199_998;

pub fn build() {
    let vocabulary = tiktoken_rs::o200k_base().expect("tiktoken-rs carries its vocabulary");
    let (mut slots, mut tokens): (Vec<Slot>, _) = (vec![0; SLOTS], Vec::new());
    for rank in 0..ORDINARY_TOKENS {
        let token = vocabulary.decode_bytes(&[rank]).expect("ranks have no gaps");
        let (mut places, tag) = layout::probe(&token);
        let free = places.find(|&place| slots[place] == 0).expect("there are more slots than tokens");
        let (offset, length) = (tokens.len() as u64, token.len() as u64);
        assert!(length < 1 << OFFSET_SHIFT && offset < 1 << (RANK_SHIFT - OFFSET_SHIFT));
        slots[free] = tag << TAG_SHIFT | u64::from(rank) << RANK_SHIFT | offset << OFFSET_SHIFT | length;
        tokens.extend(token);
    }
    let slots: Vec<u8> = slots.into_iter().flat_map(Slot::to_le_bytes).collect();
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    for (name, bytes) in [("o200k.slots", slots), ("o200k.tokens", tokens)] {
        std::fs::write(out.join(name), bytes).expect("OUT_DIR is writable");
    }
}
