import os
import re
import shutil
import subprocess

import pytest

from tests.hosts.programs import needs
from tests.repository import Repo
from tests.support import ROOT

pytestmark = needs("nvim")
pytest.importorskip("pygls", reason="the [lsp] extra is not installed")

PLUGIN = ROOT / "editors/nvim"
LINES = [
    "def first(rows):",
    "    return sorted(rows)",
    "def second(): return one()",
    "def third(): return two()",
    's = "😀"; x = 1',
    "import gone",
    "end = 0",
]
SETUP = f'vim.opt.runtimepath:append("{PLUGIN}") require("hostlib").setup() '
OPENED = SETUP + 'Keys(":edit a.py<CR>") Status("") '
EDITED = OPENED + 'Keys(":1,2move 4<CR>5G$r2jddA + 1<Esc>gg0") Status("+1 ~1 -1 >1") '


@pytest.fixture
def nvim(repo, tmp_path):
    repo.commit({"a.py": "\n".join([*LINES, ""]), ".gitignore": "*.log\n"})
    homes = {
        f"XDG_{name}_HOME": str(tmp_path / name) for name in ("CONFIG", "DATA", "STATE", "CACHE")
    }

    def run(lua):
        command = [
            "nvim",
            "--headless",
            "-u",
            "NORC",
            "-n",
            "-l",
            ROOT / "tests/hosts/neovim.lua",
            lua,
        ]
        done = subprocess.run(
            command,
            cwd=repo.path,
            env=os.environ | homes,
            capture_output=True,
            text=True,
            timeout=200,
        )
        assert done.returncode == 0 and "rror" not in done.stderr, done.stderr

    return run


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_marks_jumps_and_revert(nvim, repo, newline):
    repo.commit({"a.py": newline.join([*LINES, ""])})
    nvim(
        EDITED
        + """
        Equal({ { "HostlibMove", 2, 0 }, { "HostlibDelete", 4, 0 }, { "HostlibReplace", 4, 16 }, { "HostlibInsert", 5, 8 } }, Marks())
        for _, jump in ipairs({ { "]h", 3, 0 }, { "2]h", 5, 16 }, { "[h", 5, 0 }, { "3]h", 3, 0 }, { ":2HostlibPrevious<CR>", 5, 16 } }) do
          Keys(jump[1])
          Equal({ jump[2], jump[3] }, vim.api.nvim_win_get_cursor(0))
        end
        Keys(":HostlibRevert<CR>") Status("+1 -1 >1")
        Keys("3G:HostlibRevert<CR>") Status("+1 -1")
        Keys(":%HostlibRevert<CR>:write<CR>") Status("")
        Git("diff", "--exit-code")
    """
    )


def test_the_old_code_the_quickfix_list_and_the_toggle(nvim):
    nvim(
        EDITED
        + """
        Keys("3G:HostlibPreview<CR>")
        Equal({ "def first(rows):", "    return sorted(rows)" }, Lines(vim.fn.winbufnr(vim.b.lsp_floating_preview)))
        Keys(":fclose<CR>2G:HostlibPreview<CR>")
        Equal("hostlib: no change here", Notices[#Notices])
        Keys(":HostlibToggle<CR>") Equal({}, Marks())
        Keys(":HostlibToggle<CR>") Status("+1 ~1 -1 >1")
        Keys(":HostlibQuickfix<CR>")
        local items = vim.tbl_map(function(item) return item.lnum .. " " .. item.text end, vim.fn.getqflist())
        Equal({ "3 moved from line 1", "5 deleted `import gone`", "5 replaced `1` with `2`", "6 inserted `+ 1`" }, items)
    """
    )


def test_marks_follow_the_index_and_a_commit_from_outside(nvim):
    nvim(
        OPENED
        + """
        Keys("G$r1:write<CR>:HostlibBase index<CR>") Status("~1")
        Git("add", "a.py") Status("")
        Keys(":HostlibBase<CR>") Status("~1")
        Git("commit", "-m", "step") Status("")
        Keys("r2") Status("~1")
        Keys(":HostlibBase nothing<CR>") Status("")
        assert(Notices[#Notices]:find("unknown revision"))
    """
    )


def test_marks_follow_a_new_name(nvim, repo):
    repo.commit({"b.py": "\n".join([*LINES[:-1], "end = 5", ""])})
    nvim(
        OPENED
        + """
        Keys(":saveas! b.py<CR>") Status("~1")
        Keys("Goimport more<Esc>") Status("+1 ~1")
        Keys(":enew!<CR>ifresh = 1<Esc>:write c.py<CR>") Status("+1")
        Keys(":edit x.log<CR>inoise<Esc>") Status("")
        Git("mv", "a.py", "d.py")
        Keys(":edit! d.py<CR>") Status("")
    """
    )


def test_a_dead_server_is_replaced_and_one_that_is_stopped_leaves_no_marks(nvim):
    nvim(
        EDITED
        + """
        for _, child in ipairs(vim.api.nvim_get_proc_children(vim.fn.getpid())) do
          vim.uv.kill(child, "sigkill")
        end
        Status("") Status("+1 ~1 -1 >1")
        Keys("G$r2") Keys("oimport more<Esc>") Status("+2 ~1 -1 >1")
        vim.lsp.get_clients()[1]:stop()
        Await({}, Marks)
    """
    )


def test_it_takes_no_key_that_is_mapped(nvim):
    nvim(
        'vim.keymap.set("n", "]h", "G") '
        + OPENED
        + """
        Equal("G", vim.fn.maparg("]h", "n"))
        assert(vim.fn.maparg("[h", "n") ~= "")
        vim.keymap.set("n", "[h", "gg")
        Equal("gg", vim.fn.maparg("[h", "n"))
    """
    )


def test_a_missing_command_is_named(nvim):
    nvim(
        SETUP.replace("setup()", 'setup({ cmd = { "no-such", "lsp" } })')
        + """
        Keys(":edit a.py<CR>")
        assert(Notices[1]:find("'no-such' was not found", 1, true))
        vim.cmd("checkhealth hostlib")
        Await(true, function() return table.concat(Lines()):find("ERROR The command 'no-such'", 1, true) ~= nil end)
    """
    )


def test_the_tags_of_the_help_are_current(nvim, tmp_path):
    copy = shutil.copytree(PLUGIN / "doc", tmp_path / "doc")
    nvim(f'vim.cmd.helptags("{copy}")')
    assert (copy / "tags").read_text() == (PLUGIN / "doc/tags").read_text()


@pytest.mark.parametrize("manager", ["vim.pack", "lazy.nvim"])
def test_it_installs_by_the_documented_lines(nvim, tmp_path, manager):
    clone = Repo(tmp_path / "clone")
    shutil.copytree(PLUGIN, clone.path / "editors/nvim")
    clone.commit()
    [lines] = re.findall(
        rf"(?s)```lua\n-- With {manager}.*?\n(.*?)```", (ROOT / "docs/editors.md").read_text()
    )
    lines = lines.replace("/path/to/hostlib", str(clone.path))
    if manager == "lazy.nvim":
        if not (lazy := os.environ.get("LAZY_NVIM")):
            pytest.skip("set LAZY_NVIM to a checkout of lazy.nvim, which no registry has")
        lines = f'vim.opt.runtimepath:prepend("{lazy}") require("lazy").setup({{ {lines} }}, {{ rocks = {{ enabled = false }} }})'
    nvim(
        "vim.fn.confirm = function() return 1 end "
        + lines
        + """
        Keys(":edit a.py<CR>G$r1") Status("~1")
        vim.cmd("help HostlibRevert")
        Equal("hostlib.txt", vim.fn.expand("%:t"))
        vim.cmd("checkhealth hostlib")
        Await(true, function() return table.concat(Lines()):find("OK The server starts") ~= nil end)
    """
    )
