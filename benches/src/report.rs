use std::fmt;
use std::time::Duration;

/// A measured quantity.
#[derive(Debug, Clone, Copy)]
pub enum Figure {
    Time(Duration),
    Bytes(u64),
    Tokens(usize),
    Count(u64),
    Score(f64),
    Percent(f64),
}

/// What the ratio of Arc's figure to the peer's should be.
#[derive(Debug, Clone, Copy)]
pub enum Bound {
    AtMost(f64),
    Below(f64),
    AtLeast(f64),
    /// Reported, with no target.
    None,
}

/// Arc's figure beside a peer's, or beside a fixed limit.
#[derive(Debug)]
pub struct Row {
    what: String,
    arc: Figure,
    peer: String,
    theirs: Figure,
    bound: Bound,
}

impl Row {
    pub fn new(
        what: impl Into<String>,
        arc: Figure,
        peer: impl Into<String>,
        theirs: Figure,
        bound: Bound,
    ) -> Self {
        Self { what: what.into(), arc, peer: peer.into(), theirs, bound }
    }

    fn verdict(&self, ratio: f64) -> String {
        let (sign, limit, met) = match self.bound {
            Bound::AtMost(limit) => ('≤', limit, ratio <= limit),
            Bound::Below(limit) => ('<', limit, ratio < limit),
            Bound::AtLeast(limit) => ('≥', limit, ratio >= limit),
            Bound::None => return String::new(),
        };
        format!("{sign} {limit}×: {}", if met { "met" } else { "**missed**" })
    }
}

/// Prints the rows as a Markdown table.
pub fn print_table(title: &str, rows: &[Row]) {
    println!("\n| {title} | Arc | Beside | Ratio | Target |\n|---|--:|---|--:|---|");
    for row in rows {
        let ratio = row.arc.value() / row.theirs.value();
        let (Row { what, arc, peer, theirs, .. }, digits) = (row, if ratio < 0.1 { 3 } else { 2 });
        println!("| {what} | {arc} | {peer}: {theirs} | {ratio:.digits$}× | {} |", row.verdict(ratio));
    }
}

impl Figure {
    fn value(self) -> f64 {
        match self {
            Self::Time(time) => time.as_secs_f64(),
            Self::Bytes(count) | Self::Count(count) => count as f64,
            Self::Tokens(tokens) => tokens as f64,
            Self::Score(value) | Self::Percent(value) => value,
        }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = self.value();
        match self {
            Self::Time(_) if value >= 1.0 => write!(f, "{value:.2} s"),
            Self::Time(_) if value >= 0.01 => write!(f, "{:.0} ms", value * 1e3),
            Self::Time(_) => write!(f, "{:.2} ms", value * 1e3),
            Self::Bytes(_) => write!(f, "{:.1} MB", value / 1e6),
            Self::Tokens(tokens) => write!(f, "{tokens} tokens"),
            Self::Count(count) => write!(f, "{count}"),
            Self::Score(_) => write!(f, "{value:.3}"),
            Self::Percent(_) => write!(f, "{value:.2}%"),
        }
    }
}
