#!/usr/bin/env bash
# Checks that arc-core's public API still holds all that a release had, and that the release's examples compile.
# Usage: tests/semver.sh [RELEASE]. Installing cargo-semver-checks takes several minutes, so CI leaves this out.
set -euo pipefail
cd "$(dirname "$0")/.."
release=${1:-09372efee0a674f17fd35b2ce609f49b60758f42}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch" arc-core/examples/released_*.rs' EXIT
# The same build directory and settings as .ci/check, whose dependencies then serve here too.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target/check}
quick=(--config 'profile.dev.package."*".opt-level=0')

command -v cargo-semver-checks >/dev/null || cargo install --locked cargo-semver-checks

# JSON is an unstable output of rustdoc. Allowing it for Cargo as well would rebuild the dependencies.
cat >"$scratch/rustdoc" <<'SCRIPT'
#!/bin/sh
RUSTC_BOOTSTRAP=1 exec rustdoc -Zunstable-options --output-format=json --document-private-items --document-hidden-items "$@"
SCRIPT
chmod +x "$scratch/rustdoc"

# describe FOLDER NAME writes the API of the arc-core in FOLDER as NAME.json.
describe() {
    RUSTDOC=$scratch/rustdoc cargo doc "${quick[@]}" --locked --no-deps --manifest-path "$1/arc-core/Cargo.toml"
    mv "$CARGO_TARGET_DIR/doc/arc_core.json" "$scratch/$2.json"
}

mkdir "$scratch/release"
git archive "$release" | tar -xm -C "$scratch/release"
describe . current
describe "$scratch/release" release
cargo clean --quiet --package arc-core
# The version number does not change between releases, so the kind of release is stated.
cargo semver-checks --baseline-rustdoc "$scratch/release.json" --current-rustdoc "$scratch/current.json" --release-type minor

# That tool compares no types and follows no `Deref`, so the compiler gets a say as well.
for example in "$scratch"/release/arc-core/examples/*.rs; do
    cp "$example" "arc-core/examples/released_${example##*/}"
done
cargo check "${quick[@]}" --locked --workspace --examples
