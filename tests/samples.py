"""A small valid file in each profiled language.

Each has the name `total`, the number `41`, a text `one two` and, where the language has them,
a comment `note`. The second item is the file's usual extension.
"""

_SCRIPT = (
    '// note\nfunction total(a) {\n  const text = "one two";\n  return scale(a, 41) + text;\n}\n'
)
_JSX = _SCRIPT + "const view = (\n  <p>\n    Hello <b>there</b>\n  </p>\n);\n"
_C = '// note\nint total(int a) {\n  puts("one two");\n  return scale(a, 41);\n}\n'
_CLASS = '// note\nclass A {\n  int total(int a) {\n    log("one two");\n    return scale(a, 41);\n  }\n}\n'

SAMPLES = {
    "typescript": (_SCRIPT + "interface A {\n  b: string;\n}\n", "ts"),
    "tsx": (_JSX, "tsx"),
    "javascript": (_SCRIPT, "js"),
    "jsx": (_JSX, "jsx"),
    "python": ('# note\ndef total(a):\n  if a:\n    log("one two")\n  return scale(a, 41)\n', "py"),
    "go": (
        'package a\n// note\nfunc total(a int) int {\n  log("one two")\n  return scale(a, 41)\n}\n',
        "go",
    ),
    "rust": ('// note\nfn total(a: u8) -> u8 {\n  log!("one two");\n  scale(a, 41)\n}\n', "rs"),
    "java": (_CLASS, "java"),
    "c": (_C, "c"),
    "cpp": (_C + "namespace n {\n  class A {};\n}\n", "cpp"),
    "csharp": (_CLASS, "cs"),
    "ruby": ('# note\ndef total(a)\n  log "one two"\n  scale(a, 41)\nend\n', "rb"),
    "kotlin": (
        '// note\nfun total(a: Int): Int {\n  log("one two")\n  return scale(a, 41)\n}\n',
        "kt",
    ),
    "php": (
        '<?php\n// note\nfunction total($a) {\n  echo "one two";\n  return scale($a, 41);\n}\n',
        "php",
    ),
    "scala": ('// note\ndef total(a: Int) = {\n  log("one two")\n  scale(a, 41)\n}\n', "scala"),
    "bash": ('# note\ntotal() {\n  echo "one two"\n  scale "$1" 41\n}\n', "sh"),
    "swift": (
        '// note\nfunc total(a: Int) -> Int {\n  log("one two")\n  return scale(a, 41)\n}\n',
        "swift",
    ),
    "zig": ('// note\nfn total(a: u8) u8 {\n  log("one two");\n  return scale(a, 41);\n}\n', "zig"),
    "elixir": ('# note\ndef total(a) do\n  log("one two")\n  scale(a, 41)\nend\n', "ex"),
    "lua": ('-- note\nfunction total(a)\n  log("one two")\n  return scale(a, 41)\nend\n', "lua"),
    "haskell": ('-- note\ntotal a = do\n  say "one two"\n  scale a 41\n', "hs"),
    "r": ('# note\ntotal <- function(a) {\n  say("one two")\n  scale(a, 41)\n}\n', "R"),
    "json": ('// note\n{\n  "total": 41,\n  "text": ["one two", null]\n}\n', "json"),
    "yaml": ('# note\ntotal:\n  count: 41\n  text:\n    - "one two"\n', "yaml"),
    "toml": ('# note\n[total]\n  count = 41\n  text = ["one two"]\n', "toml"),
    "css": ('/* note */\n.total {\n  z-index: 41;\n  content: "one two";\n}\n', "css"),
    "html": ('<!-- note -->\n<div id=total>\n  <p title="one two">41</p>\n</div>\n', "html"),
    "sql": ("-- note\ncreate view total as\n  select 41, 'one two'\n  from orders;\n", "sql"),
    "markdown": ("# total\n\nThere are 41 of `one two`.\n\n- a note\n  goes on\n", "md"),
}
