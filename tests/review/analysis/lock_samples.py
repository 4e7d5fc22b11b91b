"""Small lock files in each format, written from a list of packages."""

import base64
import hashlib
import json
from typing import NamedTuple
from urllib.parse import quote

NPM = "https://registry.npmjs.org"
CRATES = "registry+https://github.com/rust-lang/crates.io-index"


class Pkg(NamedTuple):
    name: str
    version: str
    needs: tuple[str, ...] = ()
    #: In place of the default registry's.
    host: str = ""
    #: It goes into the checksum, which None leaves out.
    salt: str | None = ""
    #: The package whose file it downloads.
    file_of: str = ""
    #: It has a key that runs code, or one that the format does not know.
    runs_code: bool = False
    licence: str = "MIT"

    @property
    def digest(self):
        return hashlib.sha256(f"{self.name}{self.version}{self.salt}".encode()).hexdigest()

    @property
    def integrity(self):
        return "sha512-" + base64.b64encode(bytes.fromhex(self.digest * 2)).decode()

    @property
    def file(self):
        return self.file_of or self.name

    @property
    def wheel(self):
        return f"{self.file.replace('-', '_')}-{self.version}-py3-none-any.whl"

    @property
    def tarball(self):
        return f"{self.host or NPM}/{self.file}/-/{self.file}-{self.version}.tgz"

    def signed(self, text):
        return "" if self.salt is None else text


ALPHA, BETA, GAMMA = Pkg("alpha", "1.0.0", ("beta",)), Pkg("beta", "2.0.0"), Pkg("gamma", "3.0.0")
NEW_BETA = BETA._replace(version="2.1.0")
OLD, BUMPED = [ALPHA, BETA, GAMMA], [ALPHA, NEW_BETA, GAMMA]


def _only_if(condition, text):
    return text if condition else ""


def _versions(packages):
    return {p.name: p.version for p in packages}


def _npm_entry(p, needs_key):
    entry = {
        "version": p.version,
        "resolved": p.tarball,
        "integrity": p.signed(p.integrity),
        "hasInstallScript": p.runs_code,
        "license": p.licence,
        needs_key: dict.fromkeys(p.needs, "*"),
    }
    return {key: value for key, value in entry.items() if value}


def npm(packages, version=3):
    lock = {"name": "app", "lockfileVersion": version, "requires": True}
    if version > 1:
        root = {"name": "app", "dependencies": {p.name: f"^{p.version}" for p in packages[:1]}}
        installed = {f"node_modules/{p.name}": _npm_entry(p, "dependencies") for p in packages}
        lock["packages"] = {"": root, **installed}
    if version < 3:
        lock["dependencies"] = {p.name: _npm_entry(p, "requires") for p in packages}
    return json.dumps(lock, indent=2) + "\n"


def bun(packages):
    first = packages[0]
    text = '{\n  "lockfileVersion": 1,\n  "workspaces": {\n    "": {\n      "name": "app",\n'
    text += f'      "dependencies": {{\n        "{first.name}": "^{first.version}",\n      }},\n    }},\n  }},\n'
    lines = []
    for p in packages:
        keys = {
            "dependencies": dict.fromkeys(p.needs, "*"),
            "bin": p.runs_code and {"node": "run.js"},
        }
        entry = [
            f"{p.name}@{p.version}",
            p.tarball if p.host or p.file_of else "",
            {key: value for key, value in keys.items() if value},
            p.signed(p.integrity),
        ]
        lines.append(f'    "{p.name}": {json.dumps(entry)},\n')
    return text + '  "packages": {\n' + "\n".join(lines) + "  }\n}\n"


def pnpm(packages, version=9):
    first, versions = packages[0], _versions(packages)
    text = f"lockfileVersion: '{version}.0'\n\n"
    if version == 5:
        text += f"specifiers:\n  {first.name}: ^{first.version}\n\ndependencies:\n  {first.name}: {first.version}\n"
    else:
        text += f"importers:\n\n  .:\n    dependencies:\n      {first.name}:\n        specifier: ^{first.version}\n        version: {first.version}\n"
    text += "\npackages:\n"
    snapshots = "\nsnapshots:\n"
    for p in packages:
        key = {5: "/{}/{}", 6: "/{}@{}", 9: "{}@{}"}[version].format(p.name, p.version)
        parts = [
            p.signed(f"integrity: {p.integrity}"),
            (p.host or p.file_of) and f"tarball: {p.tarball}",
        ]
        needs = _only_if(p.needs, "    dependencies:\n") + "".join(
            f"      {n}: {versions[n]}\n" for n in p.needs
        )
        text += f"\n  {key}:\n    resolution: {{{', '.join(filter(None, parts))}}}\n    engines: {{node: ^12 || >=14}}\n"
        text += _only_if(p.runs_code, "    requiresBuild: true\n") + _only_if(version < 9, needs)
        snapshots += f"\n  {key}:\n{needs}" if needs else f"\n  {key}: {{}}\n"
    return text + _only_if(version == 9, snapshots)


def yarn(packages):
    text = "# yarn lockfile v1\n\n"
    for p in packages:
        text += f'\n{p.name}@*:\n  version "{p.version}"\n  resolved "{p.tarball}"\n'
        text += p.signed(f"  integrity {p.integrity}\n") + _only_if(p.runs_code, '  uid "x"\n')
        text += _only_if(p.needs, "  dependencies:\n") + "".join(f'    {n} "*"\n' for n in p.needs)
    return text


def berry(packages):
    text = "__metadata:\n  version: 8\n  cacheKey: 10c0\n"
    for p in packages:
        archive = _only_if(p.host, f"::__archiveUrl={quote(p.tarball, safe='')}")
        text += f'\n"{p.name}@npm:*":\n  version: {p.version}\n  resolution: "{p.file}@npm:{p.version}{archive}"\n'
        text += _only_if(p.needs, "  dependencies:\n") + "".join(
            f'    {n}: "npm:*"\n' for n in p.needs
        )
        text += _only_if(p.runs_code, "  bin:\n    node: run.js\n") + p.signed(
            f"  checksum: 10c0/{p.digest * 2}\n"
        )
        text += "  languageName: node\n  linkType: hard\n"
    return text


def _array(key, items, indent="    "):
    return f"{key} = [\n" + "".join(f"{indent}{item},\n" for item in items) + "]\n" if items else ""


def cargo(packages, version=3):
    text, checksums, versions = (
        _only_if(version == 3, "version = 3\n"),
        "\n[metadata]\n",
        _versions(packages),
    )
    for p in packages:
        source = f"registry+{p.host}/index" if p.host else CRATES
        text += f'\n[[package]]\nname = "{p.name}"\nversion = "{p.version}"\nsource = "{source}"\n'
        text += _only_if(version == 3, p.signed(f'checksum = "{p.digest}"\n')) + _only_if(
            p.runs_code, 'replace = "x"\n'
        )
        text += _array("dependencies", [f'"{n} {versions[n]}"' for n in p.needs], " ")
        checksums += p.signed(f'"checksum {p.name} {p.version} ({source})" = "{p.digest}"\n')
    return text + _only_if(version == 1, checksums)


def uv(packages):
    text = "version = 1\n"
    for p in packages:
        folder = f"{p.host or 'https://files.pythonhosted.org'}/packages/ab/cd/{p.digest[:60]}"
        rest = (
            p.signed(f', hash = "sha256:{p.digest}"')
            + ', size = 1, upload-time = "2025-01-01T00:00:00Z" }'
        )
        text += f'\n[[package]]\nname = "{p.name}"\nversion = "{p.version}"\nsource = {{ registry = "https://pypi.org/simple" }}\n'
        text += _only_if(p.runs_code, "build = true\n") + _array(
            "dependencies", [f'{{ name = "{n}" }}' for n in p.needs]
        )
        text += f'sdist = {{ url = "{folder}/{p.name}-{p.version}.tar.gz"{rest}\n'
        text += _array("wheels", [f'{{ url = "{folder}/{p.wheel}"{rest}'])
    return text


def poetry(packages, version=2):
    text = files = ""
    for p in packages:
        wheels = [f'{{file = "{p.wheel}", hash = "{p.signed(f"sha256:{p.digest}")}"}}']
        text += f'[[package]]\nname = "{p.name}"\nversion = "{p.version}"\ndescription = "At {p.version}"\n'
        text += _only_if(p.runs_code, "develop = true\n") + _only_if(
            version == 2, _array("files", wheels)
        )
        text += _only_if(p.needs, "\n[package.dependencies]\n") + "".join(
            f'{n} = "*"\n' for n in p.needs
        )
        text += (
            _only_if(
                p.host,
                f'\n[package.source]\ntype = "legacy"\nurl = "{p.host}/simple"\nreference = "own"\n',
            )
            + "\n"
        )
        files += _array(p.name, wheels)
    return (
        text
        + '[metadata]\ncontent-hash = "00"\n'
        + _only_if(version == 1, f"\n[metadata.files]\n{files}")
    )


def go(packages):
    return "".join(
        p.signed(f"{p.name} v{p.version} h1:{p.digest[:43]}=\n")
        + f"{p.name} v{p.version}/go.mod h1:{p.digest[-43:]}=\n"
        for p in packages
    )


def bundler(packages):
    text = ""
    for host in sorted({p.host for p in packages}):
        text += f"GEM\n  remote: {host or 'https://rubygems.org'}/\n  specs:\n"
        for p in (p for p in packages if p.host == host):
            text += f"    {p.name} ({p.version})\n" + "".join(
                f"      {n} (>= 0)\n" for n in p.needs
            )
        text += "\n"
    text += f"DEPENDENCIES\n  {packages[0].name} (~> {packages[0].version})\n\nCHECKSUMS\n"
    return text + "".join(
        f"  {p.name} ({p.version}){p.signed(f' sha256={p.digest}')}\n" for p in packages
    )


def composer(packages):
    def entry(p):
        host, revision = p.host or "https://github.com", p.digest[:40]
        return {
            "name": f"acme/{p.name}",
            "version": p.version,
            "source": {"type": "git", "url": f"{host}/acme/{p.name}.git", "reference": revision},
            "dist": {
                "type": "zip",
                "url": f"https://api.github.com/repos/acme/{p.file}/zipball/{revision}",
                "shasum": "",
            },
            "require": {"php": ">=8", **{f"acme/{n}": "*" for n in p.needs}},
            "autoload": {
                "psr-4": {"Acme\\": "src/"},
                **({"files": ["boot.php"]} if p.runs_code else {}),
            },
            "license": [p.licence],
        }

    return (
        json.dumps(
            {"content-hash": "00", "packages": [*map(entry, packages)], "packages-dev": []},
            indent=4,
        )
        + "\n"
    )


#: The file's name and its writer.
FORMATS = {
    "npm 1": ("package-lock.json", lambda packages: npm(packages, 1)),
    "npm 2": ("npm-shrinkwrap.json", lambda packages: npm(packages, 2)),
    "npm 3": ("package-lock.json", npm),
    "pnpm 5": ("pnpm-lock.yaml", lambda packages: pnpm(packages, 5)),
    "pnpm 6": ("pnpm-lock.yaml", lambda packages: pnpm(packages, 6)),
    "pnpm 9": ("pnpm-lock.yaml", pnpm),
    "yarn": ("yarn.lock", yarn),
    "berry": ("yarn.lock", berry),
    "bun": ("bun.lock", bun),
    "cargo 1": ("Cargo.lock", lambda packages: cargo(packages, 1)),
    "cargo 3": ("Cargo.lock", cargo),
    "uv": ("uv.lock", uv),
    "poetry 1": ("poetry.lock", lambda packages: poetry(packages, 1)),
    "poetry 2": ("poetry.lock", poetry),
    "go": ("go.sum", go),
    "bundler": ("Gemfile.lock", bundler),
    "composer": ("composer.lock", composer),
}
