# What the oracles of parsers/programming.py need. install.sh sources this.
from_apt clang:clang clojure:clojure ocp-indent:ocp-indent perltidy:perltidy pdftex:texlive-binaries
perl -MPPI -e 1 2>/dev/null || from_apt PPI:libppi-perl
npm install --silent --no-package-lock --prefix "$tools/solidity" \
    solc@0.8 prettier@3 prettier-plugin-solidity@2
if [[ ! -x $tools/programming/bin/escript ]]; then
    micromamba create --quiet --yes --prefix "$tools/programming" --channel conda-forge \
        erlang julia powershell >/dev/null
fi

if [[ ! -f $tools/harn/Cargo.toml ]]; then
    cargo new --quiet --vcs none --name parse "$tools/harn"
    cargo add --quiet --manifest-path "$tools/harn/Cargo.toml" \
        harn-fmt@0.10 harn-lexer@0.10 harn-parser@0.10 tree-sitter-harn@0.10 regex-lite
fi
cp "$here/parsers/programs/parse_harn.rs" "$tools/harn/src/main.rs"
cargo build --quiet --manifest-path "$tools/harn/Cargo.toml" --target-dir "$tools/harn/target"
# hostlib reads harn when HOSTLIB_GRAMMARS names this folder.
mkdir -p "$tools/harn/grammars"
cc -shared -o "$tools/harn/grammars/harn.so" -Wl,--whole-archive \
    "$(find "$tools/harn/target" -name 'libtree-sitter-harn.a' -print -quit)" -Wl,--no-whole-archive
cat >"$tools/harn/grammars/harn.toml" <<'END'
extends = "harn"
parser = { library = "harn.so" }
END
