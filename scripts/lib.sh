# shellcheck shell=bash
# What the scripts share. Each installer does nothing when its packages are there, and prints to standard error only.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${CLVET_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/clvet}
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}

say() { printf '%s\n' "$*" >&2; }
die() { say "error: $*" && exit 1; }
have() { command -v "$1" >/dev/null; }

# apt_install PACKAGE...
apt_install() {
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    have apt-get || die "this script installs with apt-get; on this system, install the equivalents of: $*"
    for package; do
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        have sudo || die "there is no sudo; as root, run: apt-get install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    say "Installing ${missing[*]}"
    "${apt[@]}" update >&2
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2
}

# conda_install NAME SPEC...: puts conda-forge's packages in $cache/NAME.
conda_install() {
    local prefix=$cache/$1
    shift
    [[ $(cat "$prefix/.installed" 2>/dev/null) != "$*" ]] || return 0
    have micromamba || die "micromamba is needed to install $* from conda-forge; see docs/building.md"
    say "Installing $* in $prefix"
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --override-channels -c conda-forge "$@" >&2
    echo "$*" >"$prefix/.installed"
}

# Puts a Rust that is new enough for Cargo.toml on the PATH, with a linker.
need_rust() {
    local least found
    if have apt-get && ! have cc; then apt_install gcc libc6-dev; fi
    least=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$root/Cargo.toml")
    for PATH in "$PATH" "${CARGO_HOME:-$HOME/.cargo}/bin:$PATH"; do
        found=$(rustc --version 2>/dev/null) || continue
        if printf '%s\n' "rustc $least" "$found" | sort --version-sort --check=quiet; then return; fi
    done
    if have micromamba; then
        conda_install rust "rust>=$least"
        PATH=$cache/rust/bin:$PATH
    else
        say "There is no Rust $least or later, so rustup will install one for this user."
        apt_install curl ca-certificates
        curl --proto =https -sSf https://sh.rustup.rs | sh -s -- -y --no-modify-path >&2
        export RUSTUP_TOOLCHAIN=stable
    fi
}
