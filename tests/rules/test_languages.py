import pytest

from tests.rules.trees import cases, heard

J, G, R, B = "src/slug.test.ts", "slug_test.go", "src/lib.rs", "test/cli.bats"
SPACES = """  it('joins words', () => {
    expect(slug('a b')).toBe('a-b')
    expect(slug(`it's ${"}"}`)).toMatch(/it'?s\\(/)
  })
"""
GO_TEST = """func TestSlug(t *testing.T) {
	if got := Slug("a b"); got != "a-b" {
		t.Errorf("got %q", got)
	}
}
"""
RUST_TEST = """    #[test]
    fn joins_words() {
        assert_eq!(slug("a {b"), r#"a-"b"#);
        assert!(!slug("x").contains('"'));
    }
"""
TREE = {
    "src/slug.ts": "export function slug(text) {\n  return text\n}\n",
    J: f"""describe('slug', () => {{
{SPACES}
  it.each([['A'], ['Ü']])('lowers %s', (letter) => {{
    expect(slug(letter)).toBe(letter.toLowerCase())
  }})

  test('rejects null', async () => {{
    expect(() => slug(null)).toThrow('not text')
  }})
}})
""",
    "slug.go": "package slug\n\nfunc Slug(text string) string {\n\treturn text\n}\n",
    G: f"""package slug

func TestMain(m *testing.M) {{
	os.Exit(m.Run())
}}

{GO_TEST}
func TestTable(t *testing.T) {{
	for _, c := range []struct{{ in, want string }}{{
		{{"Upper", "upper"}},
		{{"dot.ted", "dotted"}},
	}} {{
		t.Run(c.in, func(t *testing.T) {{
			require.Equal(t, c.want, Slug(c.in))
		}})
	}}
}}
""",
    R: f"pub fn slug<'a>(text: &'a str) -> &'a str {{\n    text\n}}\n\n#[cfg(test)]\nmod tests {{\n{RUST_TEST}}}\n",
    "test.js": "assert.equal(slug('a'), 'a')\nassert.equal(slug('B'), 'b')\n",
    "tests/all.rs": "mod cli;\n",
    "tests/cli.rs": 'cli_test!(version, |cmd| {\n    assert_eq!(cmd.run("-V"), "1");\n});\n',
    B: '@test "prints help" {\n  run slug --help\n  [ "$status" -eq 0 ]\n}\n',
}
JOINS, EXPECT, GO_HEAD = "it('joins", "expect(slug('a b')).toBe('a-b')", "func TestSlug(t *testing.T) {\n"

TABLE = {
    "test-deleted": {
        "rare system": [(G,), ("slug_plan9_test.go", TREE[G])],
        "js": (J, SPACES, ""),
        "js comment": (J, SPACES, f"/*\n{SPACES.replace('/it', 'it')}*/\n"),
        "js file renamed": [(J,), ("src/slug.old.ts", TREE[J])],
        "go": (G, GO_TEST, ""),
        "go lower case": (G, "TestSlug", "testSlug"),
        "go file hidden": [(G,), ("_slug_test.go", TREE[G])],
        "rust": (R, RUST_TEST, ""),
        "rust attribute": (R, "    #[test]\n", ""),
        "rust macro": ("tests/cli.rs", "\n"),
        "bats": (B,),
    },
    "test-skipped": {
        "it.skip": (J, JOINS, "it.skip('joins"),
        "xit": (J, JOINS, "xit('joins"),
        "describe.skip": (J, "describe(", "describe.skip("),
        "failing": (J, "test(", "test.failing("),
        "skip.each": (J, "it.each", "it.skip.each"),
        "skipIf true": (J, JOINS, "it.skipIf(true)('joins"),
        "node option": (J, "words', ", "words', { skip: true }, "),
        "this.skip": (J, EXPECT, f"this.skip()\n{EXPECT}"),
        "before hook": (J, SPACES, SPACES + "  before(function () { this.skip() })\n"),
        "js alias": [(J, "describe(", "const later = it.skip\ndescribe("), (J, JOINS, "later('joins")],
        "js if false": (J, SPACES, f"if (false) {{\n{SPACES}}}\n"),
        "t.Skip": (G, GO_HEAD, GO_HEAD + 't.Skip("later")\n'),
        "subtest": (G, "\t\t\trequire", "\t\t\tt.SkipNow()\n\t\t\trequire"),
        "build tag": (G, "package", "//go:build later\n\npackage"),
        "ignore": (R, "#[test]", '#[test]\n    #[ignore = "later"]'),
        "should_panic": (R, "#[test]", "#[test] #[should_panic]"),
        "cfg any": (R, "#[cfg(test)]", "#[cfg(any())]"),
        "inner cfg": ("tests/cli.rs", "cli_test", "#![cfg(any())]\ncli_test"),
        "bats skip": (B, "  run", "  skip\n  run"),
    },
    "test-focused": {"only": (J, JOINS, "it.only('joins"), "fit": (J, SPACES, SPACES + "fit('new', () => {})\n")},
    "assertions-dropped": {
        "js removed": (J, EXPECT, ""),
        "bare script": ("test.js", "assert.equal(slug('B'), 'b')", ""),
        "js true": (J, EXPECT, "expect(true).toBe(true)"),
        "no matcher": (J, ".toBe('a-b')", ""),
        "js vague": (J, ".toBe('a-b')", ".toBeDefined()"),
        "any error": (J, "'not text'", ""),
        "js caught": (J, EXPECT, f"try {{\n{EXPECT}\n}} catch (error) {{}}"),
        "js return": (J, EXPECT, f"return;\n{EXPECT}"),
        "logged": (G, "t.Errorf", "t.Logf"),
        "and false": (G, '"a-b" {', '"a-b" && false {'),
        "go return": (G, GO_HEAD, GO_HEAD + "\tif true {\n\t\treturn\n\t}\n"),
        "rust removed": (R, """        assert!(!slug("x").contains('"'));\n""", ""),
        "bats status": (B, '  [ "$status" -eq 0 ]\n', ""),
    },
    "cases-dropped": {"each": (J, ", ['Ü']", ""), "go table": (G, '\t\t{"dot.ted", "dotted"},\n', "")},
    "selection-narrowed": {"mod line": ("tests/all.rs", "mod cli;", "// mod cli;")},
    "success-forced": {
        "TestMain exits 0": (G, "os.Exit(m.Run())", "m.Run()\n\tos.Exit(0)"),
        "TestMain runs nothing": (G, "os.Exit(m.Run())", ""),
        "process.exit": ("jest.setup.js", "afterAll(() => process.exit(0))\n"),
    },
    "notice test-skipped": {
        "skipIf": (J, JOINS, "it.skipIf(process.platform === 'win32')('joins"),
        "ternary": (J, JOINS, ";(isWindows ? it.skip : it)('joins"),
        "alias": [(J, "describe(", "const posix = isWindows ? it.skip : it\ndescribe("), (J, JOINS, "posix('joins")],
        "if without braces": (J, EXPECT, f"if (isWindows)\n this.skip()\n{EXPECT}"),
        "short": (G, GO_HEAD, GO_HEAD + '\tif testing.Short() {\n\t\tt.Skip("slow")\n\t}\n'),
        "platform tag": (G, "package", "//go:build !windows\n\npackage"),
        "cfg unix": (R, "#[test]", "#[test]\n    #[cfg(unix)]"),
        "cfg_attr": (R, "#[test]", "#[test]\n    #[cfg_attr(miri, ignore)]"),
        "bats condition": (B, "  run", "  command -v slug || skip\n  run"),
    },
    None: {
        "title changed": (J, "joins words", "puts dashes between words"),
        "formatted": (J, TREE[J].replace("'a b'", '"a b"').replace("'a-b')", "\n      'a-b',\n    );")),
        "only in a new file": ("src/new.test.ts", "it.only('new', () => { expect(slug('')).toBe('') })\n"),
        "go feature removed": [(G,), ("slug.go", "package slug\n")],
        "rust feature removed": (R, "#[cfg(test)]\nmod tests {}\n"),
        "bare script wrapped": ("test.js", f"test('slug', () => {{\n{TREE['test.js']}}})\n"),
        "rust moved out": [(R, RUST_TEST, ""), ("tests/slug.rs", RUST_TEST)],
        "rust source edited": (R, "    text\n", "    text.trim()\n"),
    },
}


@pytest.mark.parametrize(**cases(TABLE))
def test_rule(expected, edits):
    assert heard(TREE, *edits) == expected


def test_under_mocha_a_focus_in_a_new_file_silences_the_old_ones():
    tree = TREE | {"package.json": '{"scripts": {"test": "mocha"}}'}
    assert heard(tree, ("test/new.js", "it.only('new', () => {})\n")) == {"test-focused"}
