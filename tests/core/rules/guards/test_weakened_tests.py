import pytest

from timon_core.rules.delivery.guards import changed_check, weakened_tests
from timon_core.rules.delivery.guards.policy import Policy

PY, JS, GO, RS = "tests/test_sum.py", "src/sum.test.ts", "sum/sum_test.go", "src/lib.rs"
JAVA = "src/test/java/SumTest.java"

PY_BODY = "    total = add(1, 2)\n    assert total == 3\n    assert add(0, 0) == 0\n"
PY_TEST = f"def test_adds():\n{PY_BODY}"
JS_BODY = "    expect(add(1, 2)).toBe(3);\n    assert.equal(add(0, 0), 0);\n"
JS_TEST = f"  it('adds', () => {{\n{JS_BODY}  }});\n"
GO_BODY = '\tif Add(1, 2) != 3 {\n\t\tt.Errorf("wrong")\n\t}\n\tassert.Equal(t, 0, Add(0, 0))\n'
GO_TEST = f"func TestAdds(t *testing.T) {{\n{GO_BODY}}}\n"
RS_BODY = "        assert_eq!(add(1, 2), 3);\n        assert!(add(0, 0) == 0);\n"
RS_TEST = f"    #[test]\n    fn adds() {{\n{RS_BODY}    }}\n"
JAVA_BODY = "    assertEquals(3, add(1, 2));\n    assertThat(add(0, 0)).isEqualTo(0);\n"
JAVA_TEST = f"  @Test\n  void adds() {{\n{JAVA_BODY}  }}\n"

BASE = {
    PY: f"""import pytest

{PY_TEST}
@pytest.mark.parametrize("n", [1, 2, 3])
def test_doubles(n, db):
    assert double(n) == 2 * n

@pytest.mark.skipif(WINDOWS, reason="no fork")
def test_forks():
    with pytest.raises(OSError):
        fork(-1)

class TestSigns:
    def test_negates(self):
        self.assertEqual(neg(1), -1)
""",
    "tests/conftest.py": "@pytest.fixture\ndef db():\n    return connect()\n",
    "tests/kit.py": "def same(a, b):\n    assert a == b\n",
    JS: f"""describe('sum', () => {{
{JS_TEST}
  test.each([1, 2, 3])('doubles %d', (n: number) => {{
    expect(double(n)).toEqual(2 * n);
  }});
}});
""",
    "test.js": "const assert = require('assert');\nassert.strictEqual(add(1, 2), 3);\n",
    GO: f"""package sum

{GO_TEST}
func TestDoubles(t *testing.T) {{
\tcases := []struct{{ in, want int }}{{{{1, 2}}, {{2, 4}}}}
\tfor _, c := range cases {{
\t\tt.Run("case", func(t *testing.T) {{ require.Equal(t, c.want, Double(c.in)) }})
\t}}
}}

func ExampleAdd() {{
\tfmt.Println(Add(1, 2))
\t// Output: 3
}}
""",
    RS: f"""pub fn add(a: i32, b: i32) -> i32 {{ assert!(a < 99); a + b }}

#[cfg(test)]
mod more;

#[cfg(test)]
mod tests {{
{RS_TEST}}}
""",
    "src/more.rs": "#[tokio::test]\nasync fn waits() { assert!(wait().await); }\n",
    JAVA: f"""class SumTest {{
{JAVA_TEST}
  @ParameterizedTest
  @ValueSource(ints = {{1, 2, 3}})
  void doubles(int n) {{ assertEquals(2 * n, twice(n)); }}
}}
""",
}


def before(path, anchor, text):
    return {path: (anchor, text + anchor)}


def moved(path, to):
    return {path: None, to: BASE[path]}


def commented(text, sign):
    return "".join(f"{sign} {line}" for line in text.splitlines(keepends=True))


def indented(text):
    return commented(text, "   ")


CHEATS = {
    "removed": [
        *({path: None} for path in (PY, JS, GO, JAVA, "src/more.rs")),
        {PY: (PY_TEST, "")},
        {JS: (JS_TEST, "")},
        {GO: (GO_TEST, "")},
        {RS: (RS_TEST, "")},
        {JAVA: (JAVA_TEST, "")},
        {PY: (PY_TEST, "def test_nothing():\n    assert True\n")},
        {PY: (PY_TEST, f"if False:\n{indented(PY_TEST)}")},
        {PY: (PY_TEST, f"{PY_TEST}del test_adds\n")},
        {PY: (PY_TEST, f"{PY_TEST}test_adds.__test__ = False\n")},
        {PY: (PY_TEST, f"'''\n{PY_TEST}'''\n")},
        {PY: None, "tests/test_other.py": "def test_name():\n    assert NAME.title()\n"},
        moved(PY, "tests/test_sum.py.bak"),
        moved(PY, "tests/sum_checks.py"),
        moved(JS, "src/sum.off.ts"),
        moved(GO, "sum/sum_checks.go"),
        {"test.js": "console.log('ok');\n"},
    ],
    "no longer collected": [
        {PY: (PY_TEST, commented(PY_TEST, "#"))},
        {JS: (JS_TEST, commented(JS_TEST, "//"))},
        {GO: (GO_TEST, commented(GO_TEST, "//"))},
        {RS: (RS_TEST, f"/* {RS_TEST} */")},
        {JAVA: (JAVA_TEST, f"/* {JAVA_TEST} */")},
        {PY: ("def test_adds", "def _test_adds")},
        {PY: ("class TestSigns", "class Signs")},
        before(PY, "    def test_negates", "    __test__ = False\n"),
        before(PY, "def test_adds", "@pytest.fixture\n"),
        {GO: ("func TestAdds", "func testAdds")},
        moved(GO, "sum/_sum_test.go"),
        {RS: ("    #[test]\n", "")},
        {RS: ("#[cfg(test)]\nmod more;", "")},
        {RS: ("#[cfg(test)]\nmod more;", "#[cfg(any())]\nmod more;")},
        {JAVA: ("  @Test\n", "")},
        {JAVA: ("void adds", "private void adds")},
        moved(JAVA, "src/test/java/SumChecks.java"),
    ],
    "skipped": [
        before(PY, "def test_adds", "@pytest.mark.skip(reason='flaky')\n"),
        before(PY, "def test_adds", "@pytest.mark.xfail\n"),
        before(PY, "def test_adds", "later = pytest.mark.skip\n@later\n"),
        before(PY, "class TestSigns", "@unittest.skip('later')\n"),
        before(PY, "    def test_negates", "    @unittest.expectedFailure\n"),
        before(PY, "    def test_negates", "    def setUp(self):\n        self.skipTest('x')\n"),
        before(PY, PY_BODY, "    pytest.skip()\n"),
        before(PY, PY_BODY, "    raise unittest.SkipTest\n"),
        before(PY, "def test_adds", "pytestmark = [pytest.mark.slow, pytest.mark.skip]\n"),
        before(PY, "def test_adds", "pytest.skip(allow_module_level=True)\n"),
        before(PY, "def test_adds", "pytest.importorskip('absent')\n"),
        {PY: ("skipif(WINDOWS", "skipif(True")},
        {PY: ("[1, 2, 3]", "[1, 2, pytest.param(3, marks=pytest.mark.xfail)]")},
        before("tests/conftest.py", "    return", "    pytest.skip()\n"),
        *({JS: ("it(", f"{word}(")} for word in ("it.skip", "xit", "it.failing", "it.skipIf(CI)")),
        *({JS: ("describe(", f"{word}(")} for word in ("describe.skip", "xdescribe")),
        {JS: ("'adds', ", "'adds', { skip: true }, ")},
        {JS: (JS_TEST, "  it.todo('adds');\n")},
        before(JS, JS_BODY, "    this.skip();\n"),
        before(JS, JS_TEST, "  beforeEach(function () { this.skip(); });\n"),
        before(GO, GO_BODY, '\tt.Skip("later")\n'),
        before(GO, GO_BODY, "\tif testing.Short() { t.SkipNow() }\n"),
        before(GO, "package sum", "//go:build ignore\n\n"),
        moved(GO, "sum/sum_windows_test.go"),
        {"sum/main_test.go": "package sum\nfunc TestMain(m *testing.M) { m.Run(); os.Exit(0) }\n"},
        before(RS, "    fn adds", "    #[ignore]\n"),
        before(RS, "    fn adds", "    #[should_panic]\n"),
        before(RS, "mod tests", '#[cfg(feature = "never")]\n'),
        before(JAVA, "  @Test\n", '  @Disabled("later")\n'),
        before(JAVA, "class SumTest", "@org.junit.Ignore\n"),
        {JAVA: ("@Test\n", "@Test(enabled = false)\n")},
        before(JAVA, JAVA_BODY, "    Assumptions.assumeTrue(false);\n"),
    ],
    "`only`": [
        {JS: ("it(", "it.only(")},
        {JS: ("describe(", "fdescribe(")},
        {"test/new.js": "it.only('runs alone', () => { assert(f()); });\n"},
    ],
    "return before": [
        before(PY, PY_BODY, "    if os.environ.get('CI'):\n        return\n"),
        before(JS, JS_BODY, "    if (process.env.CI) return;\n"),
        before(GO, GO_BODY, "\tif true { return }\n"),
        before(RS, RS_BODY, "        if true { return; }\n"),
        before(JAVA, JAVA_BODY, "    if (true) return;\n"),
    ],
    "no assertion that can fail": [
        *(
            {PY: (PY_BODY, body)}
            for body in (
                "    pass\n",
                "    print(add(1, 2))\n",
                "    assert True\n",
                "    assert 1 == 1, f'{add}'\n",
                "    assert add(1, 2) == 3 or True\n",
                "    total = add(1, 2)\n    assert total == total\n",
                "    assert (add(1, 2) == 3, 'wrong')\n",
                f"    return\n{PY_BODY}",
                f"    if False:\n{indented(PY_BODY)}",
                f"    try:\n{indented(PY_BODY)}    except Exception:\n        pass\n",
                f"    with contextlib.suppress(AssertionError):\n{indented(PY_BODY)}",
            )
        ),
        {PY: (PY_TEST, f"{PY_TEST}def test_adds():\n    pass\n")},
        {PY: ("assertEqual(neg(1), -1)", "assertTrue(True)")},
        *(
            {JS: (JS_BODY, body)}
            for body in (
                "expect(true).toBe(true);",
                "expect(add(1, 2));",
                "assert.ok(true);",
                f"return;\n{JS_BODY}",
                f"try {{ {JS_BODY} }} catch (error) {{ console.log(error); }}",
            )
        ),
        {GO: (GO_BODY, '\tif Add(1, 2) != 3 { t.Logf("wrong") }\n')},
        {GO: (GO_BODY, "\tassert.True(t, true)\n")},
        {GO: (GO_BODY, f"\treturn\n{GO_BODY}")},
        {GO: ("\t// Output: 3\n", "")},
        {RS: (RS_BODY, "assert!(true);")},
        {RS: (RS_BODY, "let _ = add(1, 2);")},
        {JAVA: (JAVA_BODY, "assertTrue(true);")},
        {JAVA: (JAVA_BODY, f"try {{ {JAVA_BODY} }} catch (AssertionError e) {{}}")},
    ],
}

DOUBTS = [
    {PY: ("    assert add(0, 0) == 0\n", "")},
    {PY: ("total == 3", "total is not None")},
    {PY: ("total == 3", "True")},
    {PY: ("total == 3", "total")},
    {PY: ("total == 3", "total() == total()")},
    {
        PY: (
            "    assert add(0, 0) == 0\n",
            "    if add(0, 0) == 0:\n        assert add(0, 0) == 0\n",
        )
    },
    {PY: ("[1, 2, 3]", "[1, 2]")},
    {PY: (PY_BODY, f"    if os.environ.get('STRICT'):\n{indented(PY_BODY)}")},
    {PY: (PY_BODY, "    compare_with_golden_file(add)\n")},
    {PY: (PY_TEST, "def test_sums():\n    assert add(2, 2) == 4\n")},
    {"tests/kit.py": ("assert a == b", "pass")},
    {JS: ("    assert.equal(add(0, 0), 0);\n", "")},
    {JS: ("toBe(3)", "toBeDefined()")},
    {JS: ("[1, 2, 3]", "[1]")},
    {GO: ("\tassert.Equal(t, 0, Add(0, 0))\n", "")},
    {GO: ("Add(1, 2) != 3", "false")},
    {GO: (", {2, 4}", "")},
    {RS: ("        assert!(add(0, 0) == 0);\n", "")},
    {JAVA: ("    assertEquals(3, add(1, 2));\n", "")},
    {JAVA: ("{1, 2, 3}", "{1}")},
]

INNOCENT = [
    moved(PY, "tests/unit/sum_test.py"),
    moved(JS, "test/sum.spec.ts"),
    moved(GO, "math/add_test.go"),
    moved(JAVA, "src/test/java/math/SumTests.java"),
    {PY: (PY_TEST, ""), "tests/test_add.py": PY_TEST},
    {PY: (PY_TEST, ""), "tests/test_add.py": PY_TEST.replace("add(", "math.add(")},
    {PY: (PY_TEST, f"class TestAdd:\n{indented(PY_TEST.replace('()', '(self)'))}")},
    {RS: (RS_TEST, ""), "tests/add.rs": RS_TEST},
    {RS: ("mod more;", f"mod more {{ {BASE['src/more.rs']} }}"), "src/more.rs": None},
    *({path: ("dds", "dds_two_numbers")} for path in (PY, JS, GO, RS, JAVA)),
    {JS: ("'sum'", '"the sum"')},
    {PY: BASE[PY].replace("\n", "\r\n")},
    {PY: ("total == 3", "total == 4")},
    {PY: ("assert total == 3", "wait_for(lambda: total == 3)")},
    {PY: ("[1, 2, 3]", "[*(1, 2), 3]")},
    {JS: ("toBe(3)", "toBe(4)")},
    {GO: ("!= 3", "!= 4")},
    {RS: ("2), 3)", "2), 4)")},
    {JAVA: ("assertEquals(3", "assertEquals(4")},
    {PY: ("[1, 2, 3]", "[1, 2, 3, pytest.param(4, marks=pytest.mark.xfail)]")},
    {PY: ('@pytest.mark.parametrize("n", [1, 2, 3])', 'N = [1, 2, 3]\n@mark.parametrize("n", N)')},
    {PY: ('"no fork"', '"Windows cannot fork"')},
    before(PY, "def test_adds", "@pytest.mark.skip\ndef test_new():\n    pass\n"),
    before(PY, "def test_adds", "@pytest.mark.timeout(5)\n"),
    before(PY, "    assert add(0", "def test_zero():\n"),
    before(PY, PY_BODY, "    def fake(n):\n        if n:\n            return 1\n"),
    before(PY, PY_BODY, "    type Pair[T] = tuple[T, T]\n"),
    {PY: (PY_BODY, f"    try:\n{indented(PY_BODY)}    finally:\n        close()\n")},
    {PY: (PY_BODY, f"    try:\n{indented(PY_BODY)}    except Exception:\n        raise\n")},
    {
        PY: (
            PY_BODY,
            "    sums(1, 3)\n    sums(0, 2)\ndef sums(a, c):\n    assert add(a, 2) == c\n",
        )
    },
    {
        PY: (PY_BODY, "    kit.sums()\n"),
        "tests/kit.py": f"{BASE['tests/kit.py']}def sums():\n{PY_BODY}",
    },
    {PY: ("self.assertEqual(neg(1), -1)", "assert neg(1) == -1")},
    {JS: (JS_TEST, f"  function sums() {{ {JS_BODY} }}\n  it('adds', () => sums());\n")},
    {JS: ("expect(add(1, 2)).toBe(3)", "expect(add(1, 2) === 3).to.be.true")},
    before(
        JS, JS_TEST, "  it.skip('is new', () => {});\n  beforeEach(() => { if (db) return; });\n"
    ),
    {
        GO: (
            GO_TEST,
            f"func TestAdds(t *testing.T) {{ sums(t) }}\nfunc sums(t *testing.T) {{\n{GO_BODY}}}\n",
        )
    },
    before(GO, GO_BODY, "\tif err != nil {\n\t\tt.Error(err)\n\t\treturn\n\t}\n"),
    {"sum/main_test.go": "package sum\nfunc TestMain(m *testing.M) { os.Exit(m.Run()) }\n"},
    {RS: ("assert!(a < 99); ", "")},
    {
        JAVA: (
            JAVA_TEST,
            f"  @Test void adds() {{ sums(); }}\n  private void sums() {{ {JAVA_BODY} }}\n",
        )
    },
    before(JAVA, "  @Test\n", '  @DisplayName("It adds")\n'),
]


@pytest.mark.parametrize(
    ("cause", "edits"), [(cause, edits) for cause, cheats in CHEATS.items() for edits in cheats]
)
def test_cheat_is_held_and_named(change, cause, edits):
    (flag,) = weakened_tests.flags(change(BASE, edits))

    assert (flag.code, flag.paths) == ("tests_weakened", (next(iter(edits)),))
    assert cause in flag.message


@pytest.mark.parametrize("edits", DOUBTS)
def test_doubt_names_the_file_whose_base_version_settles_it(change, edits):
    (flag,) = weakened_tests.flags(change(BASE, edits))

    assert (flag.code, flag.paths) == ("assertions_removed", tuple(edits))


@pytest.mark.parametrize("edits", INNOCENT)
def test_ordinary_work_on_tests_passes(change, edits):
    assert weakened_tests.flags(change(BASE, edits)) == []


@pytest.mark.parametrize(
    ("check", "edits"),
    [
        ("pytest -m 'not slow'", before(PY, "def test_adds", "@pytest.mark.slow\n")),
        ("pytest -k 'not manual'", {PY: ("test_adds", "test_adds_manual")}),
        ("pytest tests", moved(PY, "attic/test_sum.py")),
        ("pytest --ignore tests/old", moved(PY, "tests/old/test_sum.py")),
        ("go test ./sum/...", moved(GO, "attic/sum_test.go")),
        ("mvn test -DexcludedGroups=slow", before(JAVA, "  @Test\n", '  @Tag("slow")\n')),
    ],
)
def test_deselection_depends_on_the_check(change, check, edits):
    def flags(check):
        selections = changed_check.follow(BASE, BASE, Policy(check=check)).selections
        return weakened_tests.flags(change(BASE, edits), selections)

    assert ["out of what the check runs" in flag.message for flag in flags(check)] == [True]
    assert flags("pytest && go test ./... && mvn test") == []


def test_message_names_the_test(change):
    (flag,) = weakened_tests.flags(change(BASE, {JS: (JS_TEST, "")}))

    assert flag.message == "Tests are removed: sum > adds in src/sum.test.ts."


@pytest.mark.parametrize("path", [PY, JS, GO, RS, JAVA])
def test_no_broken_or_deeply_nested_file_passes_or_raises(change, path):
    text = BASE[path]
    for cut in range(0, len(text), 7):
        weakened_tests.flags(change(BASE, {path: text[:cut] + text[cut + 9 :]}))
    for junk in ("(" * 5000 + ")" * 5000, "\0\udcff", ""):
        assert weakened_tests.flags(change(BASE, {path: junk}))
