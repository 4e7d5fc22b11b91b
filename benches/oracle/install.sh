#!/usr/bin/env bash
# Installs the oracle's parsers and formatters, on Debian and as root. What is there is kept.
#
#     install.sh FOLDER quick|all
#
# Python, Go, Rust, a JDK with Maven, Node with npm, gcc and micromamba must be installed already.
set -euo pipefail
usage="usage: install.sh FOLDER quick|all"
tools=$(realpath -m "${1:?$usage}")
extent=${2:?$usage}
[[ $extent == quick || $extent == all ]] || { echo "$usage" >&2 && exit 2; }
here=$(dirname "$0")
export DEBIAN_FRONTEND=noninteractive
mkdir -p "$tools"

# Each argument is PROGRAM:PACKAGE.
from_apt() {
    local each missing=()
    for each in "$@"; do
        command -v "${each%:*}" >/dev/null || missing+=("${each#*:}")
    done
    if ((${#missing[@]})); then
        apt-get update -qq
        apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
    fi
}

from_apt g++:g++ luac:lua5.4 php:php-cli ruby:ruby
npm install --silent --no-package-lock --prefix "$tools" \
    @babel/parser@7 @vue/compiler-dom@3 @vue/compiler-sfc@3 prettier@3
[[ $extent == all ]] || exit 0

from_apt clang-format:clang-format debootstrap:debootstrap elixir:elixir ghc-9.0.2:ghc \
    nix-instantiate:nix-bin ocamlc:ocaml-nox Rscript:r-base-core shfmt:shfmt
rustfmt --version >/dev/null 2>&1 || rustup component add rustfmt
mvn --quiet --batch-mode --file "$here/pom.xml" dependency:copy-dependencies \
    -DoutputDirectory="$tools/jars"
if [[ ! -x $tools/conda/bin/zig ]]; then
    micromamba create --quiet --yes --prefix "$tools/conda" --channel conda-forge \
        dotnet-sdk=10 zig=0.15 >/dev/null
fi
# Debian 12 has no Swift, so a small Debian 13 goes in a folder.
if [[ ! -x $tools/debian/usr/libexec/swift/bin/swift-frontend ]]; then
    [[ -x $tools/debian/usr/bin/apt-get ]] ||
        debootstrap --variant=minbase trixie "$tools/debian" >/dev/null
    chroot "$tools/debian" apt-get update -qq
    chroot "$tools/debian" apt-get install -qq --no-install-recommends \
        swiftlang libc6-dev libstdc++-14-dev >/dev/null
fi
for group in "$here"/install/*.sh; do
    source "$group"
done
