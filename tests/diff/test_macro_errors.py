"""In C and C++, a macro that the grammar refuses is no syntax error, and a typo beside one is."""

import pytest

import hostlib
from tests.support import checked_diff, sides

GUARDED = '#ifdef __cplusplus\nextern "C" {\n#endif\n%s#ifdef __cplusplus\n}\n#endif\n'

VALID = [
    ("c", "API void a(void);\n\nint b;\n«¦\nAPI int c(void);\n»"),
    ("c", "int b;\n«¦\nAPI int c(void);\n»"),
    ("c", "«int a;\n¦" + GUARDED % "int a;\n" + "»"),
    ("c", "void f(va_list a) {\n  b = «0¦va_arg(a, struct c *)»;\n}\n"),
    ("c", "void f() {\n  each(a, b) {\n  }\n  g();\n«¦  each(c, d) {\n  }\n»}\n"),
    ("c", "int a[] = {\n  1,\n«¦#ifdef B\n  2,\n#endif\n»  3,\n};\n"),
    ("c", "void f() {\n  if (a)\n    b();\n«¦#ifdef C\n  else if (e->f)\n    d();\n#endif\n»}\n"),
    ("c", "«¦SET_UP\n\n»void f() {}\n"),
    ("c", "static «¦my_inline »void f() {}\n"),
    ("c", "void f() {\n  check(a, «1¦==», b);\n}\n"),
    ("cpp", "void f() {\n  a = new B«¦*»[c];\n}\n"),
    ("cpp", "class A {\n  int a« ¦ GUARDED_BY(b)»;\n};\n"),
    ("cpp", "void f(A a«¦ = {}»);\n"),
]

BROKEN = [
    ("c", GUARDED % "int a = «1¦»;\n"),
    ("c", "#ifndef A_H\n#define A_H\nint a = «1¦»;\n\nint b;\nAPI void c(void);\n#endif\n"),
    ("c", "static int LIMIT = «1¦»;\n"),
    ("c", "int f() {\n  return MAX(a, b) +« 1¦»;\n}\n"),
    ("c", "«¦API void a(void);\nint b = ;\n»int c;\n"),
    ("c", "API void a(void);\n«¦API void b(int c;\n»"),
    ("c", "API void a(void);\n\nint b;\n«¦\nThis is\nnot code,\nat all,\nand goes\non and on!\n»"),
    ("cpp", "class API A {\n  void f() {\n    g();\n  «}¦»\n};\n"),
]


@pytest.mark.parametrize(("language", "text"), VALID)
def test_a_macro_that_comes_or_goes_causes_no_fallback(language, text):
    for pair in (sides(text), sides(text)[::-1]):
        diff = checked_diff(language, *pair)
        assert (diff.mode, diff.errors_tolerated) == ("structural", True)


@pytest.mark.parametrize(("language", "text"), BROKEN)
def test_a_typo_among_macros_does(language, text):
    for pair in (sides(text), sides(text)[::-1]):
        assert hostlib.diff_text(*pair, language=language).fallback_reason == "parse_error"
