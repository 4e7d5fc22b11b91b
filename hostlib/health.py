"""harn's `health` object: which grammar made a diff, and how far that can be relied on."""

from dataclasses import dataclass, field
from importlib.metadata import PackageNotFoundError, version
from typing import Literal

from hostlib.diff.result import ON_REQUEST, StructuralDiff
from hostlib.syntax.grammar import load_grammar, package_of
from hostlib.syntax.languages import is_known, resolve
from hostlib.syntax.profile import Profile

Coverage = Literal["verified", "partial", "inconclusive", "unavailable"]


@dataclass(frozen=True)
class GrammarPackage:
    name: str
    version: str


@dataclass(frozen=True)
class Grammar:
    language: str | None
    #: None for a grammar that no installed distribution holds.
    package: GrammarPackage | None
    runtime_version: str
    abi_version: int | None
    enabled_features: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Corpus:
    """hostlib carries no receipt from a test corpus, and so claims none."""

    schema_version: Literal[1] = 1
    digest: None = None
    fitness: Literal["unavailable"] = "unavailable"
    authority: None = None


@dataclass(frozen=True)
class Observation:
    observation: Literal["clean", "errors", "not_observed"]
    authority: Literal["tree_sitter"] | None


@dataclass(frozen=True)
class Health:
    schema_version: Literal[1]
    operation: Literal["search"]
    grammar: Grammar
    corpus: Corpus
    source: Observation
    support: Literal["supported", "unsupported"]
    coverage: Coverage


@dataclass(frozen=True)
class DiffResponse(StructuralDiff):
    """What changed between two files: nodes if `mode` is "structural", else lines."""

    health: Health | None = field(default=None, metadata=ON_REQUEST)


def health_of(diff: StructuralDiff) -> Health:
    has_errors = diff.errors_tolerated or diff.fallback_code == "parse_error"
    is_parsed = has_errors or diff.mode == "structural"
    is_supported = is_known(diff.language) and diff.fallback_code != "unsupported_language"
    profile = resolve(diff.language) if is_supported else None
    coverage: Coverage = "partial"
    if not (profile and is_parsed):
        coverage = "unavailable"
    elif not has_errors:
        coverage = "inconclusive" if profile.layout == "unknown" else "verified"
    # A grammar that has not parsed in a worker may be one that crashes as it loads.
    abi_version = load_grammar(profile).abi_version if profile and is_parsed else None
    return Health(
        schema_version=1,
        operation="search",
        grammar=Grammar(
            language=diff.language,
            package=_package(profile) if profile else None,
            runtime_version=version("tree-sitter"),
            abi_version=abi_version,
        ),
        corpus=Corpus(),
        source=Observation("errors" if has_errors else "clean", "tree_sitter")
        if is_parsed
        else Observation("not_observed", None),
        support="supported" if is_supported else "unsupported",
        coverage=coverage,
    )


def _package(profile: Profile) -> GrammarPackage | None:
    name = (package_of(profile) or "").replace("_", "-")
    try:
        return GrammarPackage(name, version(name)) if name else None
    except PackageNotFoundError:
        return None
