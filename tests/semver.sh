#!/usr/bin/env bash
# Checks that arc-core's public API still holds all that a release had, and that the release's examples compile.
# Usage: tests/semver.sh [RELEASE]. Installing cargo-semver-checks takes several minutes, so CI leaves this out.
set -euo pipefail
cd "$(dirname "$0")/.."
release=${1:-09372efee0a674f17fd35b2ce609f49b60758f42}

command -v cargo-semver-checks >/dev/null || cargo install --locked cargo-semver-checks
# The version number does not change between releases, so the kind of release is stated.
cargo semver-checks --package arc-core --baseline-rev "$release" --release-type minor --default-features

# That tool compares no types and follows no `Deref`, so the compiler gets a say as well.
trap 'rm -f arc-core/examples/released_*.rs' EXIT
for example in $(git ls-tree --name-only "$release:arc-core/examples"); do
    git show "$release:arc-core/examples/$example" >"arc-core/examples/released_$example"
done
cargo check --locked --examples
