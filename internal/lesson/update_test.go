package lesson

import (
	"bytes"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"gitmem/internal/textutil"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"
)

// TestMain seeds the property tests; -rapid.seed chooses another run.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

const sample = `---
# reviewed
name:   append-only
description: Fixed in PR #12: keep it
keywords:
  # schema words
  - schema   # first
  - alter table
metadata:
  Status: active  # for now
  type: feedback
paths: ["db/**"]
---

First rule. Second rule.

---
Last line.
`

func mustUpdate(t rapid.TB, data []byte, changes ...Change) []byte {
	t.Helper()
	out, err := Update(data, changes...)
	if err != nil {
		t.Fatalf("%v in\n%s", err, data)
	}
	return out
}

func TestUpdateKeepsEveryOtherByte(t *testing.T) {
	for _, c := range []struct {
		change   Change
		old, new string
	}{
		{Set("status", "retired"), "Status: active ", "Status: retired "},
		{Set("name", "append-only"), "", ""},
		{Set("description", "a: b"), "Fixed in PR #12: keep it", `"a: b"`},
		{Set("invalid_at", "2026-03-01"), "]\n---", "]\ninvalid_at: 2026-03-01\n---"},
		{SetList("keywords", []string{"schema", "ddl"}), "- alter table", "- ddl"},
		{SetList("paths", []string{"a,b", "c"}), `["db/**"]`, `["a,b", c]`},
		{Delete("type"), "  type: feedback\n", ""},
		{Delete("absent"), "", ""},
	} {
		for name, save := range savedAs() {
			got, want := mustUpdate(t, save(sample), c.change), save(strings.Replace(sample, c.old, c.new, 1))
			if !bytes.Equal(got, want) {
				t.Errorf("%s, %+v:\n%s", name, c.change, got)
			}
		}
	}
}

func TestUpdateOddFiles(t *testing.T) {
	for before, want := range map[string]string{
		"Text":                                     "---\ntype: x\n---\nText",
		"---\nname: a\n---":                        "---\nname: a\ntype: x\n---",
		"---\n  name: a\n---\n":                    "---\n  name: a\n  type: x\n---\n",
		"---\ntype: a\nname: b\nTYPE: c\n---\n":    "---\ntype: x\nname: b\n---\n",
		"---\nmetadata: {type: a, b: c}\n---\n":    "---\nmetadata:\n  type: x\n  b: c\n---\n",
		"---\nsource:\n  type: web\n---\n":         "---\nsource:\n  type: web\ntype: x\n---\n",
		"---\n{\"name\": \"a\"}\n---\n":            "---\nname: \"a\"\ntype: x\n---\n",
		"---\n---\n---\nname: a\n---\nText":        "---\n---\n---\nname: a\ntype: x\n---\nText",
		"---\r\nname: a\ntype: b\r\n---\nText\r\n": "---\r\nname: a\ntype: x\r\n---\nText\r\n",
	} {
		if got := mustUpdate(t, []byte(before), Set("type", "x")); string(got) != want {
			t.Errorf("%q became %q", before, got)
		}
	}
	if _, err := Update([]byte(sample), Set("a: b\nc", "x")); err == nil {
		t.Error("a key with a line break was accepted")
	}
}

func TestSetBody(t *testing.T) {
	head, _, _ := strings.Cut(sample, "First rule")
	for name, save := range savedAs() {
		if got, err := SetBody(save(sample), "One.\r\nTwo."); err != nil || !bytes.Equal(got, save(head+"One.\nTwo.\n")) {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
}

func TestNew(t *testing.T) {
	got := New("Body.", Set("name", "a"), Set("topic", ""), SetList("paths", nil), SetRaw("pinned", "true"), SetList("evidence", []string{"2026-01-02: seen"}))
	if want := "---\nname: a\npinned: true\nevidence:\n  - \"2026-01-02: seen\"\n---\nBody.\n"; string(got) != want {
		t.Errorf("got %q", got)
	}
}

// awkward draws text full of what YAML gives a meaning.
func awkward() *rapid.Generator[string] {
	pieces := []string{"a", "Б", " ", ": ", ":", " #", "#", "\"", "'", "\\", "[", "]", "{", "}", ",", "- ", "\n", "---", "*", "null", "yes", "1", "|", ">", "\t", "😀", "\u2028", "private: true", "?"}
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6), func(s []string) string { return strings.Join(s, "") })
}

// Clients rewrite headers with a YAML library, so it must read what we write.
func TestWrittenValuesAreValidYAML(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, list := awkward().Draw(t, "text"), rapid.SliceOfN(awkward(), 1, 4).Draw(t, "list")
		data := New("", Set("action", text), SetList("symptoms", list), SetList("evidence", list))
		var got struct {
			Action             any
			Symptoms, Evidence []string
		}
		if err := yaml.Unmarshal(data, &got); err != nil || got.Action != text || !slices.Equal(got.Symptoms, list) || !slices.Equal(got.Evidence, list) {
			t.Fatalf("YAML reads %+v, %v from\n%s", got, err, data)
		}
		l, err := Parse("a", data)
		if err != nil || l.Private || l.Action != textutil.Squeeze(text) || !slices.Equal(l.Symptoms, list) || !slices.Equal(l.Evidence, list) {
			t.Fatalf("Parse reads %+v, %v from\n%s", l, err, data)
		}
	})
}

func TestAddingThenDeletingAKeyRestoresTheFile(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		header := rapid.SampledFrom(privateHeaders[:len(privateHeaders)-1]).Draw(t, "header")
		data := savedAs()[rapid.SampledFrom([]string{"LF", "CRLF", "CR", "BOM"}).Draw(t, "saved")](string(file(header)))
		changed := mustUpdate(t, data, Set("action", awkward().Draw(t, "text")), SetList("evidence", rapid.SliceOf(awkward()).Draw(t, "list")))
		if got := mustUpdate(t, changed, Delete("evidence"), Delete("action")); !bytes.Equal(got, data) {
			t.Fatalf("got %q, want %q", got, data)
		}
	})
}

func FuzzUpdate(f *testing.F) {
	f.Add([]byte(sample), "text")
	for _, header := range privateHeaders {
		f.Add(file(header+"\naction: x"), "a: b")
	}
	f.Fuzz(func(t *testing.T, data []byte, text string) {
		before, err := Parse("a", data)
		if err != nil || !utf8.ValidString(text) {
			return
		}
		out, err := Update(data, Set("action", text), SetList("evidence", []string{"x"}))
		if err != nil {
			return
		}
		after := mustParse(t, out)
		if after.Action != textutil.Squeeze(text) || !slices.Equal(after.Evidence, []string{"x"}) || after.Body != before.Body || before.Private && !after.Private {
			t.Fatalf("%q became %q", data, out)
		}
	})
}
