# What the oracles of parsers/settings.py need. install.sh sources this.
from_apt git:git xmllint:libxml2-utils
if [[ ! -f $tools/go-settings/go.sum ]]; then
    mkdir -p "$tools/go-settings"
    echo "module settings" >"$tools/go-settings/go.mod"
    go -C "$tools/go-settings" get github.com/hashicorp/hcl/v2/hclwrite@v2.25.0 \
        github.com/moby/patternmatcher/ignorefile@v0.6.1 golang.org/x/mod/modfile@v0.44.0
fi
