# shellcheck shell=bash
# Source this file to put the pinned wasm toolchain first on PATH. The committed wasm is rebuilt byte for byte only by
# this version of Rust. If it is missing, it is installed: by rustup where that works, else from conda-forge.

HOLDOFF_RUST_VERSION=1.100.1
HOLDOFF_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/holdoff

install_wasm_toolchain() {
  local prefix=$1 target=wasm32-unknown-unknown
  echo "Installing Rust $HOLDOFF_RUST_VERSION for $target" >&2
  mkdir -p "$HOLDOFF_CACHE"
  rm -rf "$prefix"
  if rustup toolchain install "$HOLDOFF_RUST_VERSION" --no-self-update --profile minimal \
    --component clippy,rustfmt,rust-src --target "$target" >&2; then
    ln -s "$(rustup run "$HOLDOFF_RUST_VERSION" rustc --print sysroot)" "$prefix"
  elif command -v micromamba >/dev/null; then
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge \
      "rust=$HOLDOFF_RUST_VERSION" "rust-std-$target=$HOLDOFF_RUST_VERSION" "rust-src=$HOLDOFF_RUST_VERSION" >&2
  else
    echo "Rust $HOLDOFF_RUST_VERSION could not be installed. Install rustup or micromamba, and run this again." >&2
    return 1
  fi
}

use_wasm_toolchain() {
  local prefix=$HOLDOFF_CACHE/rust-$HOLDOFF_RUST_VERSION
  [[ -d $prefix/lib/rustlib/wasm32-unknown-unknown && -d $prefix/lib/rustlib/src ]] ||
    install_wasm_toolchain "$prefix" || return
  export PATH=$prefix/bin:$PATH
}

use_wasm_toolchain
