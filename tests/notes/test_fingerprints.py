import pytest

from memory_mcp.notes.anchors.fingerprint import fingerprint, tokens_of


def same(language, one, other):
    return fingerprint(tokens_of(one, language)) == fingerprint(tokens_of(other, language))


@pytest.mark.parametrize(
    ("language", "before", "after"),
    [
        ("python", "def f(a,b):\n  return a+b", "def f(a, b):\n\n    return a + b  \n"),
        (
            "python",
            "def f(a):\n\treturn g(a, 'x')",
            'def f(\n    a,\n):\n    return g(\n        a,\n        "x",\n    )',
        ),
        (
            "python",
            "x = a and \\\n  b\nif a or b:\n  pass",
            "x = (\n    a\n    and b\n)\nif (\n a or b\n):\n pass",
        ),
        ("python", "def f():\n  '''Do\n  it.'''", '    def f():\n        """Do it.\n        """'),
        ("python", "if a: b; c\nd", "if a:\n    b\n    c\nd"),
        ("python", "x = 'it\\'s'  # one two\n# three", '# one\n# two three\nx = "it\'s"'),
        ("python", "from a import b, c", "from a import (\n    b,\n    c,\n)"),
        (
            "typescript",
            "const f = x => { return {a: 'b'} }",
            'const f = (x) => {\n  return {\n a: "b",\n };\n};',
        ),
        ("tsx", "function f() { return <a b='c'/> }", 'function f() {\n  return (\n <a b="c" />\n  );\n}'),
        ("go", "func f(){ g(a,b) }", "func f() {\n\tg(\n\t\ta,\n\t\tb,\n\t)\n}"),
        ("rust", "fn f<'a,'b>(x:&'a u8){}", "fn f<'a, 'b>(x: &'a u8) {}"),
        ("java", "/** One\n * two */\nint f() {\n}", "/** One two */ int f()\n{}"),
        ("markdown", "# A\nOne two\nthree", "# A\n\nOne\ntwo three\n"),
    ],
)
def test_formatting_keeps_a_fingerprint(language, before, after):
    assert same(language, before, after)


@pytest.mark.parametrize(
    ("language", "before", "after"),
    [
        ("python", "if a:\n    b()\n    c()", "if a:\n    b()\nc()"),
        ("python", "x = 'a b'", "x = 'a  b'"),
        ("python", "x = (a,)", "x = (a)"),
        ("python", "f((a,))", "f((a))"),
        ("python", "x = (a + b) * c", "x = a + b * c"),
        ("python", "if a == (b or c):\n pass", "if a == b or c:\n pass"),
        ("python", "assert (a, 'why')", "assert a, 'why'"),
        ("python", "a()\nb()", "a()\n# b()"),
        ("python", "x = '''a\n b'''", "x = '''a\n  b'''"),
        ("python", "x = 1  # seconds", "x = 1  # minutes"),
        ("typescript", "for (;a;) f()", "for (a;;) f()"),
        ("typescript", "f('${a}')", "f(`${a}`)"),
        ("c", "f('a');", 'f("a");'),
        ("c", "while (a); f();", "while (a) f();"),
        ("yaml", "a:\n  b: 1\n  c: 2", "a:\n  b: 1\nc: 2"),
    ],
)
def test_an_edit_changes_it(language, before, after):
    assert not same(language, before, after)
