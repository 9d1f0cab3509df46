#!/usr/bin/env bash
# Runs every benchmark beside its peers, and prints the tables of ratios. See docs/benchmarks.md.
# Usage: benches/run.sh DATA [SUITE…]
set -euo pipefail
data=$(realpath "${1:?usage: benches/run.sh DATA [SUITE…], where DATA holds the corpora named in docs/benchmarks.md}")
shift
cd "$(dirname "$0")/.."
# shellcheck source=tests/needs.sh
source tests/needs.sh

need_rust
need_browser
need rg:ripgrep xz:xz-utils
need_apps
need_node_packages benches
cargo build --locked --release --workspace --bins
"${CARGO_TARGET_DIR:-target}/release/arc-benches" "$data" "$@"
