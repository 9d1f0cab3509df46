#!/usr/bin/env bash
# Installs what the tests need, and runs them. Arguments go to `cargo test`: tests/run.sh --test history
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tests/needs.sh
source tests/needs.sh

need_for_tests
# The tests drive the built `arc` and the examples, and link against the built C library.
cargo build --locked --lib --bins --examples
cargo test --locked --no-fail-fast "$@"
