"""Packs of the memories that `evolve` wrote."""

import json
import resource
import subprocess
from uuid import UUID

import pytest

import hostlib
from hostlib.memory import evolve_file
from hostlib.pack import DerivedAsset, DraftAssets, DraftItem, PackDraft, Scores, pack_verify
from tests.memory.helpers import files_in, refused, write
from tests.pack.helpers import SAMPLE, draft, sample, sealed
from tests.support import HOSTLIB, ROOT, run_hostlib


def typed_draft(*ids, used_tokens=10, **fields):
    items = [
        DraftItem(
            memory_id=each,
            rank=rank,
            section="decisions",
            scores=Scores(relevance=0.5, utility=1),
            trust_class="human_explicit",
            why="It fits.",
        )
        for rank, each in enumerate(ids, 1)
    ]
    return PackDraft(
        workspace_id=f"wsp_{1:026}",
        query="Which editor?",
        profile="compact",
        max_tokens=100,
        used_tokens=used_tokens,
        command_surface="chat",
        items=items,
        **fields,
    )


@pytest.mark.parametrize("spell", [str, lambda it: str(it).upper(), "mem_{}".format])
@pytest.mark.parametrize(("bits", "ulid"), [(33, "0" * 24 + "11"), (2**128 - 1, "7" + "Z" * 25)])
def test_a_uuid_is_sealed_as_the_ulid_of_the_same_bits(spell, bits, ulid):
    given = draft()
    given["items"] = [{**given["items"][0], "memoryId": spell(UUID(int=bits))}]
    assert hostlib.pack_seal(given).ledger.items[0].memory_id == f"mem_{ulid}"


def test_one_memory_in_two_spellings_is_refused():
    twice = typed_draft(str(UUID(int=1)), f"mem_{1:026}")
    refused("invalid_parameter", "same memoryId", hostlib.pack_seal, twice)


def test_a_typed_draft_seals_as_its_json_does_and_the_wire_stays_camel_case():
    assets = DraftAssets(
        search_index=DerivedAsset(status="stale", manifest_hash="blake3:" + "0" * 64)
    )
    typed = typed_draft(
        str(UUID(int=1)),
        id=f"pack_{1:026}",
        created_at="2026-03-01T09:30:00Z",
        derived_assets=assets,
    )
    assert hostlib.pack_seal(typed).to_dict() == hostlib.call("pack.seal", typed.to_dict())
    refused(
        "invalid_parameter",
        "unknown parameter 'omitted_count'",
        hostlib.pack_seal,
        draft(omitted_count=1),
    )
    pack = sample()
    pack["ledger"]["derived_assets"] = pack["ledger"].pop("derivedAssets")
    assert pack_verify(pack).ledger_status == "malformed"


@pytest.fixture
def facts(tmp_path):
    class Facts:
        path = tmp_path / "state.json"

        def write(self, *args, **fields):
            return evolve_file(self.path, write(*args, **fields), create=True).response.memory.id

        def diff(self, a, b, tamper=False):
            packs = [hostlib.pack_seal(each).to_dict() for each in (a, b)]
            packs[1]["record"]["omittedCount"] += tamper
            for name, pack in zip("ab", packs, strict=True):
                (tmp_path / name).write_text(json.dumps(pack))
            done = run_hostlib("pack", "diff", "a", "b", "--state", self.path, cwd=tmp_path)
            assert (done.returncode, done.stderr) == (0, "")
            return done.stdout

    return Facts()


def test_the_diff_shows_texts_and_what_superseded_a_memory(facts):
    kept, old = facts.write("add", "Kept.", attribute="a"), facts.write("add", "At 4.")
    facts.write("update", "At 5.")
    new, added = facts.write("update", "At 6."), facts.write("add", "New\x1b.", attribute="b")
    facts.write("update", "Kept still.", attribute="a")
    a, b = typed_draft(kept, old, str(UUID(int=1))), typed_draft(kept, new, added, used_tokens=7)
    shown = facts.diff(a, b)
    assert "The tokens used went from 10 to 7 (-3)." in shown
    assert f"{new}, supersedes {old}\n@@\n1 - At [-4-].\n1 + At {{+6+}}.\n" in shown
    assert "  │ New\\x1b.\n" in shown
    assert "Its text is not there" in shown
    assert "  │ Kept.\n  It has since been superseded" in shown


def test_a_successor_that_was_deleted_is_told_of(facts):
    old, new = facts.write("add", "At 4."), facts.write("update", "At 5.")
    evolve_file(facts.path, {"user_id": "u-1", "operation": "delete", "target_memory_id": new})
    shown = facts.diff(typed_draft(old), typed_draft(new))
    assert "Its text is not there" in shown
    assert "superseded by a memory that was deleted" in shown


def test_nothing_is_shown_for_an_untrusted_pack(facts):
    memory = facts.write("add", "hunter2")
    shown = facts.diff(typed_draft(), typed_draft(memory, used_tokens=77), tamper=True)
    assert "untrusted" in shown
    assert not any(text in shown for text in ("hunter2", memory, "77 of"))


def test_a_change_of_tokens_alone_is_not_no_change(facts):
    facts.write("add")
    shown = facts.diff(typed_draft(), typed_draft(used_tokens=11))
    assert "(+1)" in shown and "No change" not in shown


def test_verify_answers_for_each_pack(tmp_path):
    edited = sealed(query="hunter2")
    edited["record"]["usedTokens"] += 1
    (bad := tmp_path / "bad").write_text(json.dumps(edited))
    assert run_hostlib("pack", "verify", SAMPLE).returncode == 0
    done = run_hostlib("pack", "verify", bad, SAMPLE)
    assert (done.returncode, "hunter2" in done.stdout) == (1, False)
    assert done.stdout.index("untrusted (hash_mismatch)") < done.stdout.index(": verified pack_")
    record = json.loads(run_hostlib("pack", "verify", bad, "--json").stdout)
    assert record == hostlib.call("pack.diff", {"a": edited, "b": edited})["data"]["packA"]
    bad.write_text("[]")
    assert "'bad': the pack must be" in run_hostlib("pack", "verify", "bad", cwd=tmp_path).stderr


def test_a_failed_write_leaves_the_old_pack_and_a_link_stays_one(tmp_path):
    (saved := tmp_path / "pack").write_text("old")
    (link := tmp_path / "link").symlink_to(saved)
    command = [*HOSTLIB, "pack", "seal", ROOT / "examples/pack/monday.json", "-o", link]

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    assert (
        subprocess.run(command, cwd=ROOT, preexec_fn=fill_the_disk, capture_output=True).returncode
        == 2
    )
    assert files_in(tmp_path) == {"pack": b"old", "link": b"old"}
    subprocess.run(command, cwd=ROOT, check=True)
    assert link.is_symlink()
    assert pack_verify(json.loads(saved.read_bytes())).ledger_status == "available"
