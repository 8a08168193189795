package privacy

import (
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	x := NewIndex()
	x.AddText("pay", "# Why this matters\n\nMy pay review went badly, so keep the raise out of any shared note.\n\n- Sam is leaving in early June\n\n"+
		"Run these after the fix:\n\n```\nmake build && make test && make lint && make docs\n```\n\nМой отпуск начинается в мае, и до него я не беру новых задач.\n\n"+
		"来年の三月に会社を辞めることはまだ誰にも話していません。\n")
	x.AddNote("core", "Dentist on Friday")
	x.Except("Always deploy from a signed tag and never from a branch.").
		AddNote("core", "[Deploy](deploy.md) — always deploy from a signed tag and never from a branch")
	x.AddID("private/pay_review", "private/pay_review")
	x.AddID("salary", "salary")
	for text, want := range map[string]string{
		"As I said, **my pay\n> review went badly so KEEP the** rest.":   "pay",
		"Note that Sam is leaving in early June, sadly.":                 "pay",
		"…отпуск начинается в мае и до него я не знаю":                   "pay",
		"メモ:三月に会社を辞めることはまだ誰にも話していません":                                    "pay",
		"# Plans\n\n* dentist on Friday.\n":                              "core",
		"See pay-review.":                                                "private/pay_review",
		"See [this](../private/Pay_Review.md).":                          "private/pay_review",
		"See [[salary|bands]].":                                          "salary",
		"The salary service is slow.":                                    "",
		"My pay review went well.":                                       "",
		"## Why this matters":                                            "",
		"Run these after the fix: make build && make test && make lint":  "",
		"make build && make test && make lint && make docs":              "",
		"The dentist on Friday example in the calendar tests is made up": "",
		"Always deploy from a signed tag and never from a branch.":       "",
	} {
		if hit, _ := x.Find(text); hit.Source != want {
			t.Errorf("%q comes from %q, want %q", text, hit.Source, want)
		}
	}
	x.Allow("Sam is leaving in early June; see [[salary]].")
	if hit, found := x.Find("Sam is leaving in early June. [[salary]]"); found {
		t.Errorf("allowed text is still a hit of %s", hit.Source)
	}
}

func TestFencesOfEitherKindHoldCode(t *testing.T) {
	const ten, after = "make build then make test then make lint and docs", "Sam is leaving the team in early June this year."
	for text, isCode := range map[string]bool{
		"```sh\n" + ten + "\n```\n":           true,
		"~~~sh\n" + ten + "\n~~~\n":           true,
		"~~~\n```\n" + ten + "\n~~~\n":        true,
		"````\n```\n" + ten + "\n```\n````\n": true,
		"Title\n~~~~~\n" + ten + "\n":         false,
	} {
		x := NewIndex()
		x.AddText("source", text+after)
		if _, found := x.Find(ten); found == isCode {
			t.Errorf("ten words of %q are a hit: %t", text, found)
		}
		if _, found := x.Find(after); !found {
			t.Errorf("the prose after %q is no hit", text)
		}
	}
}

func TestDoubt(t *testing.T) {
	header := func(lines string) string { return "---\n" + lines + "\n---\nText.\n" }
	for _, c := range []struct {
		id, text string
		doubtful bool
	}{
		{"a", header("tags: [ops, Private]"), true},
		{"a", header("tags:\n  - ops\n  - personal"), true},
		{"a", header("metadata:\n  type: personal"), true},
		{"a", header("shared: false # mine"), true},
		{"a", header("public: no"), true},
		{"a", header("visibility: only me"), true},
		{"a", header("description: 'PRIVATE: my hours'"), true},
		{"a", "# Title\n---\nprivate: true\n---\nText.\n", true},
		{"a", "<!-- private -->\nText.\n", true},
		{"a", "# Title\n\n**Do not share.** Text.\n", true},
		{"a", "Text.\n\n#people #private\n", true},
		{"a", "Ask <private>Sam</private>.\n", true},
		{"user_profile", "Text.\n", true},
		{"personal/hours", "Text.\n", true},
		{"notes.local", "Text.\n", true},

		{"user_table_migration", header("type: project"), false},
		{"private-fields-break-proxies", header("description: Private fields break proxies\nkeywords: [private]"), false},
		{"a", header("private: false\nshared: true\ntags: [private-registry]"), false},
		{"a", "Set `private: true` in package.json:\n\n```yaml\nprivate: true\n```\n", false},
		{"a", "A #private field cannot be proxied.\n", false},
	} {
		if cause := Doubt(c.id, c.text); (cause != "") != c.doubtful {
			t.Errorf("%s, %q: the doubt is %q", c.id, c.text, cause)
		}
	}
}

func TestWithoutIndexLines(t *testing.T) {
	const own = "# Notes\r\nNever mention [pay](pay.md) in a review.\r\n- Ask before reading [pay](pay.md)\r\n- [Both](pay.md), [lint](lint.md)\r\n- [Lint](lint.md) — first\r\n```\r\n- [Pay](pay.md)\r\n```\r\n"
	entries := "- [Pay](pay.md) — bands\r\n  and raises\r\n* **[[pay]]**: bands\r\n1. `pay.md` — bands\r\n"
	if got := WithoutIndexLines(entries+own+entries, func(ref string) bool { return Stem(ref) == "pay" }); got != own {
		t.Errorf("got %q", got)
	}
}

// Whatever a text holds, a copy of it is found if it is long enough, and is not
// once it has been allowed.
func FuzzIndex(f *testing.F) {
	f.Add("- [a](b.md) `c\n```\n# d\n[[e")
	f.Add("tags:\n- private\n#\n")
	f.Fuzz(func(t *testing.T, text string) {
		Doubt(text, text)
		WithoutIndexLines(text, func(string) bool { return true })
		text += "\n\n" + strings.Repeat("one more word ", 6)
		x := NewIndex()
		x.AddText("source", text)
		if _, found := x.Find(text); !found {
			t.Fatal("a whole copy is not found")
		}
		x.Allow(text)
		if _, found := x.Find(text); found {
			t.Fatal("allowed text is found")
		}
	})
}

func TestPhrases(t *testing.T) {
	const text = "Tag the commit, sign the tag, and push it before the release job starts."
	for other, want := range map[string]bool{
		"TAG the commit; annotate the tag and\npush it before the release job starts": true,
		"Run the linter first. " + text:                                               true,
		"The job starts before the release, and the tag is a sign to push it.":        false,
	} {
		if share := PhrasesOf(text).ShareIn(PhrasesOf(other)); share >= Most != want {
			t.Errorf("%q has %.2f of the phrases", other, share)
		}
	}
	if added := PhrasesOf(text + " Wait.").Without(PhrasesOf(text)); len(added) != 1 || added.Telling() {
		t.Errorf("one more word adds %d phrases", len(added))
	}
}
