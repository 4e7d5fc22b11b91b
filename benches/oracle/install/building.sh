# What the oracles of parsers/building.py need. install.sh sources this.
building=$tools/building
mkdir -p "$building"
from_apt cmake:cmake make:make
if [[ ! -d $building/protobuf || ! -d $building/gocode ]]; then
    apt-get update -qq
    apt-get install -qq --no-install-recommends libprotoc-dev golang-starlark-dev >/dev/null
    # By these the oracles know that the libraries are installed.
    ln -sf /usr/include/google/protobuf /usr/share/gocode "$building"
fi
npm install --silent --no-package-lock --prefix "$building" graphql@16 less@4 sass@1
mvn --quiet --batch-mode dependency:copy -Dartifact=org.apache.groovy:groovy:4.0.28 \
    -DoutputDirectory="$building"
if [[ ! -x $building/conda/bin/dart ]]; then
    micromamba create --quiet --yes --prefix "$building/conda" --channel conda-forge \
        buf=1 buildifier=8 dart-sdk=3 >/dev/null
fi
if [[ ! -x $building/python/bin/gersemi ]]; then
    python3 -m venv "$building/python"
    "$building/python/bin/pip" install --quiet 'gersemi==0.29.*'
fi
