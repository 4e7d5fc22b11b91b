#!/usr/bin/env bash
# Installs difftastic, sem and GumTree in FOLDER/bin. What is there is kept.
#
#     install.sh FOLDER
#
# Rust, C and C++ compilers, and a JDK (17 or later) with Maven must be installed already.
set -euo pipefail
tools=$(realpath -m "${1:?usage: install.sh FOLDER}")
here=$(dirname "$0")

cargo install --root "$tools" --locked difftastic@0.72.0
cargo install --root "$tools" --locked sem-cli@0.29.0

mvn --quiet --batch-mode --file "$here/pom.xml" dependency:copy-dependencies \
    -DoutputDirectory="$tools/jars"
cat >"$tools/bin/gumtree" <<'SCRIPT'
#!/bin/sh
exec java -cp "${0%/*}/../jars/*" com.github.gumtreediff.client.Run "$@"
SCRIPT
chmod +x "$tools/bin/gumtree"
