# shellcheck shell=bash
# Sourced by scripts/test and scripts/lint, from the repository's root. Each use_* function fetches a tool if it is
# missing and puts it on PATH. Debian's packages go into the system, and all else into the cache folder.

HOLDOFF_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/holdoff
MAGO_VERSION=1.59.0
NODE_MAJOR=26

PHP_PACKAGES=(
  php-cli php-curl php-fpm php-redis php-zip composer phpunit php-codesniffer
  php-guzzlehttp-guzzle php-illuminate-http php-illuminate-queue php-nyholm-psr7 php-predis
  php-psr-http-client php-psr-http-factory php-psr-http-message php-psr-log php-psr-simple-cache
  php-symfony-cache php-symfony-http-client
)

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

use_debian() {
  local package missing=()
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian, so these are taken to be installed: $*" >&2
    return
  fi
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  if ((${#missing[@]})); then
    as_root apt-get update --quiet
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends "${missing[@]}"
  fi
  # Debian puts nginx and php-fpm there, off an ordinary user's PATH.
  [[ :$PATH: == *:/usr/sbin:* ]] || PATH=$PATH:/usr/sbin
}

use_pinned_rust() {
  use_debian build-essential ca-certificates
  # Debian has rustup from version 13 on. Without it, toolchain.sh says what to install.
  command -v rustup >/dev/null || command -v micromamba >/dev/null || use_debian rustup || true
  source scripts/toolchain.sh
}

# The machine's own Rust, unless there is none or it is too old to read the manifest.
use_rust() {
  use_debian build-essential
  cargo metadata --no-deps --format-version 1 &>/dev/null || use_pinned_rust
}

use_node() {
  local prefix=$HOLDOFF_CACHE/node-$NODE_MAJOR
  [[ $(node --version 2>/dev/null) != v$NODE_MAJOR.* ]] || return 0
  if [[ ! -x $prefix/bin/node ]]; then
    rm -rf "$prefix"
    if command -v micromamba >/dev/null; then
      micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "nodejs=$NODE_MAJOR"
    else
      command -v npm >/dev/null || use_debian npm
      npm install --global --prefix "$prefix" "node@$NODE_MAJOR"
      # Debian's own Node is too old to install this.
      PATH=$prefix/bin:$PATH npm install --global --prefix "$prefix" npm@11
    fi
  fi
  PATH=$prefix/bin:$PATH
}

# Installs for each folder that has a lock file, unless that has not changed since.
use_npm_packages() {
  local folder
  for folder in "$@"; do
    [[ $folder/node_modules/.package-lock.json -nt $folder/package-lock.json ]] || (
      use_node
      npm ci --prefix "$folder" --no-audit --no-fund
    )
  done
}

use_php() {
  use_debian "${PHP_PACKAGES[@]}"
}

use_libextism() {
  python3 -m pip --version &>/dev/null || use_debian python3-pip
  pkg-php/bin/holdoff install
}

use_python() {
  local venv=$HOLDOFF_CACHE/python
  if [[ ! -x $venv/bin/pip ]]; then
    python3 -c 'import ensurepip' 2>/dev/null || use_debian python3-venv
    python3 -m venv --clear "$venv"
  fi
  "$venv/bin/pip" install --quiet --requirement tests/python/requirements.txt
  PATH=$venv/bin:$PATH
}

# Unoptimised, it builds in under four minutes and still checks the project in seconds.
use_mago() {
  local prefix=$HOLDOFF_CACHE/mago-$MAGO_VERSION
  [[ -x $prefix/bin/mago ]] || (
    use_pinned_rust
    CARGO_PROFILE_DEV_DEBUG=false cargo install mago --version "$MAGO_VERSION" --locked --debug --root "$prefix"
  )
  PATH=$prefix/bin:$PATH
}
