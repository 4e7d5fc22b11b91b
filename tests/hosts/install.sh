#!/usr/bin/env bash
# Installs the real hosts in FOLDER/bin. What is there is kept.
#
#     install.sh FOLDER
#
# It needs cargo, go, npm and micromamba. harn's build takes about half an hour on two cores.
set -euo pipefail
tools=$(realpath -m "${1:?usage: install.sh FOLDER}")
mkdir -p "$tools/bin"

[[ -x $tools/bin/harn ]] ||
    CARGO_PROFILE_DEV_DEBUG=false cargo install harn-cli --version '^0.10.170' --root "$tools" \
        --locked --debug --no-default-features --features hostlib
[[ -x $tools/bin/reviewdog ]] ||
    GOBIN=$tools/bin go install github.com/reviewdog/reviewdog/cmd/reviewdog@v0.20.3
[[ -d $tools/conda ]] ||
    micromamba create --quiet --yes --prefix "$tools/conda" --channel conda-forge code-server 'nvim>=0.12'
ln -sf "$tools/conda/bin/nvim" "$tools/bin"
# Its own script would take any node on the PATH, and it needs the one that came with it.
cat >"$tools/bin/code-server" <<SCRIPT
#!/bin/sh
exec "$tools/conda/bin/node" "$tools/conda/share/code-server/out/node/entry.js" "\$@"
SCRIPT
chmod +x "$tools/bin/code-server"
if ! command -v chromium >/dev/null; then
    apt-get update -qq
    apt-get install -qq --no-install-recommends chromium
fi
