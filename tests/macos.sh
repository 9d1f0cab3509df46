#!/usr/bin/env bash
# Type-checks the workspace for macOS on Apple silicon, from any machine. It links nothing and runs nothing.
set -euo pipefail
cd "$(dirname "$0")/.."
target=aarch64-apple-darwin
# The oldest Rust that Arc supports for which conda-forge has that standard library.
conda_rust=1.96.0
# The same build directory as .ci/check, whose build scripts and macros then serve here too.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target/check}
toolchain=$PWD/target/macos-toolchain

has_target() {
    [[ -d $("$1" --print target-libdir --target $target 2>/dev/null) ]]
}

if ! has_target rustc && ! has_target "$toolchain/bin/rustc" && ! rustup target add $target; then
    if ! command -v micromamba >/dev/null; then
        echo "Install Rust's standard library for $target, with rustup or micromamba, then run this again." >&2
        exit 1
    fi
    # A standard library works only with the compiler that built it. The system's linker serves both.
    host=$(rustc --print host-tuple)
    micromamba create --quiet --yes --no-deps --prefix "$toolchain" --override-channels --channel conda-forge \
        "rust=$conda_rust" "rust-std-$host=$conda_rust" "rust-std-$target=$conda_rust"
fi
if ! has_target rustc; then
    export PATH=$toolchain/bin:$PATH RUSTC=$toolchain/bin/rustc
fi

if [[ $(uname) != Darwin ]]; then
    # A type check reads none of the C that build scripts compile, so these need only succeed.
    export CC_aarch64_apple_darwin=true CXX_aarch64_apple_darwin=true AR_aarch64_apple_darwin=true
fi
cargo check --locked --workspace --all-targets --target $target \
    --config 'profile.dev.package."*".opt-level=0' "$@"
