#!/usr/bin/env bash
# Uses the committed tree as others get it: installed from Git, built from its packaged crates, and as a dependency.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# With the workspace's settings, the dependencies that were built for the tests serve here too.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target} CARGO_PROFILE_DEV_DEBUG=false
as_in_workspace=(--config 'profile.dev.package."*".opt-level=1' --config 'profile.dev.package.arc-core.opt-level=0')

main_job() {
    ARC=$1 TMPDIR=$scratch "$root/docs/tour.sh" | tail -n 1
    ARC_HOME=$scratch/state "$1" doctor
}

echo "-- cargo install --git"
cd "$scratch"
cargo install --quiet --debug --locked --git "file://$root" --root from-git arc-cli
main_job "$scratch/from-git/bin/arc"

echo "-- cargo package"
git clone --quiet "$root" checkout
(cd checkout && cargo package --quiet --workspace --exclude arc-tests --exclude arc-benches --locked --no-verify)
for crate in arc-core arc-cli arc-ffi; do
    mkdir "$crate"
    tar -xzf "$CARGO_TARGET_DIR/package/$crate"-*.crate -C "$crate" --strip-components 1
done
rm -rf checkout
# The name arc-core belongs to another crate in the registry.
sibling=(--config "patch.crates-io.arc-core.path=\"$scratch/arc-core\"")
cargo build "${as_in_workspace[@]}" "${sibling[@]}" --quiet --manifest-path arc-cli/Cargo.toml
main_job "$CARGO_TARGET_DIR/debug/arc"

echo "-- the README's examples, in a new crate"
cargo new --quiet --vcs none example
cd example
# They need no feature, and the full build has been made twice.
cargo add --quiet arc-core --git "file://$root" --no-default-features
cargo add --quiet tokio --features macros,rt-multi-thread
mkdir notes src/bin
printf '# Plan\n\nThe launch date is 3 March.\n' >notes/plan.md
# shellcheck disable=SC2016 # The backticks are Markdown's.
awk '/^```$/ { file = "" } file { print > file } /^```rust/ { file = "src/bin/example" ++count ".rs" }' "$root/README.md"
for example in src/bin/*.rs; do
    cargo run --quiet --bin "$(basename "$example" .rs)" | tee output
    grep -q 'plan.md' output
done
