package jsonedit

import (
	"slices"
	"strings"
	"testing"

	"gitmem/internal/textutil"
)

func TestAddFollowsTheFilesStyle(t *testing.T) {
	for _, c := range []struct{ name, before, after string }{
		{"empty", "{}\n", "{\n  \"k\": [\n    \"a>b\"\n  ]\n}\n"},
		{"one line", `{"a":1}`, `{"a":1,"k": ["a>b"]}`},
		{"tabs", "{\n\t\"a\": 1\n}", "{\n\t\"a\": 1,\n\t\"k\": [\n\t\t\"a>b\"\n\t]\n}"},
		{"BOM and CRLF", textutil.BOM + "{\r\n \"a\": 1\r\n}\r\n", textutil.BOM + "{\r\n \"a\": 1,\r\n \"k\": [\r\n  \"a>b\"\r\n ]\r\n}\r\n"},
		{"last comment", "{\n \"a\": 1 // why\n}// end", "{\n \"a\": 1, // why\n \"k\": [\n  \"a>b\"\n ]\n}// end"},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := mustParse(t, c.before)
			if err := d.Add(nil, "k", []string{"a>b"}); err != nil {
				t.Fatal(err)
			}
			if got := string(d.Bytes()); got != c.after {
				t.Errorf("got %q, want %q", got, c.after)
			}
		})
	}
}

func TestDeleteKeepsNeighbours(t *testing.T) {
	for before, after := range map[string]string{
		`{"k":1, "b":2}`: `{"b":2}`,
		"{\n  // note\n  \"k\": 1,\n  \"b\": 2\n}": "{\n  // note\n  \"b\": 2\n}",
		"{\"a\": 0, // note\n\"k\": 1}":            "{\"a\": 0 // note\n}",
		`{"k":1,"k":2}`:                            `{"k":1}`,
	} {
		d := mustParse(t, before)
		if err := d.Delete("k"); err != nil || string(d.Bytes()) != after {
			t.Errorf("%q: got %q, %v; want %q", before, d.Bytes(), err, after)
		}
	}
}

func TestParseNamesTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"a\": 1,\n}":      "line 2: a comma follows",
		"{\n\"a\": [1,]}":      "line 2: a comma follows",
		"{\n\n// c\n\"a\": 1}": "line 3: this file may not hold comments",
		"{\n\"a\" 1}":          "line 2, column",
		"[]":                   "line 1: the file must hold an object",
		"\xff\xfe{\x00}\x00":   "UTF-16",
	} {
		if _, err := Parse([]byte(text), false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzDeleteUndoesAdd(f *testing.F) {
	for _, seed := range []string{
		`{"a":1}`, "{\n  \"a\": {\"b\": [1, 2]} /* c */\n}\n", "{\r\n\t\"a\": 1 // c \r\n\r\n}", "{ // c\n}", "{\"a\":1 /*\n*/ }",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := Parse([]byte(text), true)
		if err != nil {
			return
		}
		wasEmpty, want := len(d.Keys()) == 0, []string{"x", "y"}
		if err := d.Add(nil, "k", want); err != nil {
			t.Fatal(err)
		}
		var got []string
		if !mustParse(t, string(d.Bytes())).Decode(&got, "k") || !slices.Equal(got, want) {
			t.Fatalf("the value is not in %q", d.Bytes())
		}
		if err := d.Delete("k"); err != nil {
			t.Fatal(err)
		}
		if !wasEmpty && string(d.Bytes()) != text {
			t.Fatalf("got %q, want %q", d.Bytes(), text)
		}
	})
}

func mustParse(t *testing.T, text string) *Doc {
	t.Helper()
	d, err := Parse([]byte(text), true)
	if err != nil {
		t.Fatal(err)
	}
	return d
}
