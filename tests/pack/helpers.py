"""Drafts to seal, and a way to hash a ledger that shares no code with hostlib."""

import json
import random
from functools import cache
from pathlib import Path

import jsonschema
import rfc8785
from blake3 import blake3

import hostlib
from tests.support import PUBLISHED, own_schema, published_schema

SAMPLE = Path(__file__).parent / "data" / "pack-v1.json"
PUBLISHED_DIFF_SCHEMA = "ee.pack.diff.v2.schema.json"


def sample():
    return json.loads(SAMPLE.read_bytes())


@cache
def _diff_validators():
    """The validator from `schemas/`, and one from the owner's schema if that is here."""
    validators = [own_schema("pack.diff.response")]
    if (PUBLISHED / PUBLISHED_DIFF_SCHEMA).exists():
        validators.append(jsonschema.Draft202012Validator(published_schema(PUBLISHED_DIFF_SCHEMA)))
    return validators


def assert_valid_diff(reply):
    for validator in _diff_validators():
        validator.validate(reply)


def hashed(value):
    data = value.encode() if isinstance(value, str) else rfc8785.dumps(value)
    return f"blake3:{blake3(data).hexdigest()}"


def rehashed(ledger):
    """A pack whose record and hash agree with `ledger`, whatever is in it."""
    return {"record": {**ledger["record"], "ledgerHash": hashed(ledger)}, "ledger": ledger}


def memory_id(number):
    return f"mem_{number:026}"


def item(number, rank=None, **fields):
    return {
        "memoryId": memory_id(number),
        "rank": rank or number,
        "section": "decisions",
        "scores": {"relevance": 0.3, "utility": 1.0},
        "trustClass": "agent_validated",
        "why": "It matched.",
        **fields,
    }


def draft(**fields):
    return {
        "workspaceId": f"wsp_{0:026}",
        "query": "How do we ship?",
        "profile": "compact",
        "maxTokens": 1000,
        "usedTokens": 400,
        "commandSurface": "chat window",
        "items": [item(1), item(2)],
        **fields,
    }


def sealed(**fields):
    return hostlib.call("pack.seal", draft(**fields))


def compared(a, b):
    reply = hostlib.call("pack.diff", {"a": a, "b": b})
    own_schema("pack.diff.response").validate(reply)
    assert hostlib.pack_diff(a, b).to_dict() == reply
    return reply["data"]


def random_draft(seed):
    chance = random.Random(seed)
    pick = chance.choice
    items = [
        item(
            number,
            rank,
            section=pick(["decisions", "evidence"]),
            scores={"relevance": pick([0, 1, chance.random()]), "utility": 0.5},
            redactionClasses=chance.sample(["email", "key"], pick([0, 0, 1, 2])),
            trustSubclass=pick([None, None, "é"]),
        )
        for rank, number in enumerate(chance.sample(range(1, 7), pick(range(6))), 1)
    ]
    extras = [{}, {"repair": None}, {"details": {"n": [1e20, None]}}, {"own": True}]
    return draft(
        items=items,
        query=pick(["one", "東京"]),
        profile=pick(["compact", "thorough"]),
        maxTokens=pick([400, 1000]),
        degraded=[
            {"code": "c", "message": "m", "severity": "low", **x} for x in chance.sample(extras, 2)
        ],
        derivedAssets=pick(
            [{}, {"graphSnapshot": {"status": "stale", "manifestHash": hashed("")}}]
        ),
        **pick([{}, {"redactedQuery": "[hidden]", "redactionReasons": ["secret"]}]),
    )
