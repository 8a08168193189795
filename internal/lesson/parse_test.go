package lesson

import (
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gitmem/internal/textutil"

	"golang.org/x/text/encoding/unicode"
)

func file(header string) []byte { return []byte("---\n" + header + "\n---\nBody.\n") }

func mustParse(t testing.TB, data []byte) *Lesson {
	t.Helper()
	l, err := Parse("a", data)
	if err != nil {
		t.Fatalf("%v in\n%s", err, data)
	}
	return l
}

func day(s string) time.Time {
	t, _ := time.Parse(time.DateOnly, s)
	return t
}

func TestHeaderForms(t *testing.T) {
	type list = []string
	for _, c := range []struct {
		header, field string
		want          any
	}{
		{"description: Cache: clear it first", "Description", "Cache: clear it first"},
		{"description: Fixed in PR #12, keep the lock", "Description", "Fixed in PR #12, keep the lock"},
		{"description: #12 broke it", "Description", "#12 broke it"},
		{`description: "Use \"make\" here" # why`, "Description", `Use "make" here`},
		{`description: "In C:\dir\ only"`, "Description", `In C:\dir\ only`},
		{`description: 'It''s fine'`, "Description", "It's fine"},
		{`description: 'Don't do it'`, "Description", "Don't do it"},
		{`description: "a" or "b"`, "Description", `"a" or "b"`},
		{"description: [WIP] try again", "Description", "[WIP] try again"},
		{"description: {a: b}", "Description", "{a: b}"},
		{"description: >\n  one\n  two: three\ntype: x", "Description", "one two: three"},
		{"description: |-\n  one\n\n  # two", "Description", "one # two"},
		{"description: one\n  two", "Description", "one two"},
		{"description:\n  Note: one\n  two", "Description", "Note: one two"},
		{"description: \"one\n  two \\\n  three\"", "Description", "one two three"},
		{"description:", "Description", "Body."},
		{"description:\u00a0no\u00a0break", "Description", "no break"},
		{"metadata:\u00a0\n\u00a0\u00a0paths:\n\u00a0\u00a0-\u00a0a.go", "Paths", list{"a.go"}},
		{"description:tight", "Description", "tight"},
		{"DESCRIPTION : loud", "Description", "loud"},
		{"title: `init` runs twice", "Description", "`init` runs twice"},
		{"trigger: a deploy fails\naction: roll back", "Description", "a deploy fails"},
		{`name: "Done" means merged`, "Name", `"Done" means merged`},
		{"name:\ndescription: next", "Name", ""},
		{"author:\n  name: someone", "Name", ""},
		{"name: first\nname: second", "Name", "first"},
		{"metadata: \n  node_type: memory\n  type: feedback", "Type", "feedback"},
		{"metadata:\n\ttype: Feedback", "Type", "feedback"},
		{"metadata: {type: feedback, topic: db}", "Topic", "db"},
		{"metadata:\n  type: project\ntype: feedback", "Type", "feedback"},
		{"{\n  \"name\": \"x\",\n  \"type\": \"project\"\n}", "Type", "project"},
		{"  name: x\n  type: project # why", "Type", "project"},
		{"category: builds", "Topic", "builds"},
		{"status: Superseded (see b)", "Status", Superseded},
		{"name: x", "Status", Active},
		{"keywords: [schema, alter table, 'a, b', issue #42]", "Keywords", list{"schema", "alter table", "a, b", "issue #42"}},
		{"keywords: one two", "Keywords", list{"one", "two"}},
		{"keywords: one, two three # why", "Keywords", list{"one", "two three"}},
		{"keywords:\n- one\n# why\n- \"two\"\ntags: [one, three]", "Keywords", list{"one", "two", "three"}},
		{"keywords: [\n  one, # why\n  two\n]\ntype: x", "Keywords", list{"one", "two"}},
		{"discovery_tokens: slow build", "Keywords", list{"slow build"}},
		{"symptoms:\n  - fails with mode: fast\n  - slow,\n    very\napplies_when: a, b", "Symptoms", list{"fails with mode: fast", "slow, very", "a, b"}},
		{"evidence:\n  - \"2026-01-02: seen\"\n  - 2026-01-03: again", "Evidence", list{"2026-01-02: seen", "2026-01-03: again"}},
		{"globs: **/*.ts", "Paths", list{"**/*.ts"}},
		{"globs: *.ts, *.{js,jsx}", "Paths", list{"*.ts", "*.{js,jsx}"}},
		{`globs: "*.ts,*.tsx"`, "Paths", list{"*.ts", "*.tsx"}},
		{`globs: "*.ts", "*.tsx"`, "Paths", list{"*.ts", "*.tsx"}},
		{"globs: {a,b}/*.ts", "Paths", list{"{a,b}/*.ts"}},
		{"globs:", "Paths", list(nil)},
		{"paths: [id]/*.tsx", "Paths", list{"[id]/*.tsx"}},
		{"paths: [app/[id]/*.tsx, \"b\"]", "Paths", list{"app/[id]/*.tsx", "b"}},
		{"paths: x.go # why, really", "Paths", list{"x.go"}},
		{"paths:\n  - x.go # why\n  - d/", "Paths", list{"x.go", "d/"}},
		{"metadata:\n  applies_to: c/*.go", "Paths", list{"c/**/*.go"}},
		{"alwaysApply: true", "Pinned", true},
		{"supersedes: [a-1, b-2]", "Supersedes", list{"a-1", "b-2"}},
		{"supersedes: old_note", "Supersedes", list{"old_note"}},
		{"supersedes: [[old]]", "Supersedes", list{"old"}},
		{"supersedes: [[old]], [[older]]", "Supersedes", list{"old", "older"}},
		{"supersedes: [[[old]], [[older]], oldest]", "Supersedes", list{"old", "older", "oldest"}},
		{"supersedes: [[old]] since it was slow, and wrong", "Supersedes", list{"old"}},
		{"supersedes:\n  - - old\n  - \"[[older|x]]\"", "Supersedes", list{"old", "older"}},
		{"supersedes: none", "Supersedes", list(nil)},
		{"supersedes: []\nsuperseded_by: null", "SupersededBy", list(nil)},
		{"Superseded-By: [new](new.md)", "SupersededBy", list{"new.md"}},
		{"validAt: 1 March 2026", "ValidAt", day("2026-03-01")},
		{"invalid_at: null", "InvalidAt", time.Time{}},
		{"reverify_after: '2026-03-01' # then", "ReverifyAfter", day("2026-03-01")},
		{"confidence: 0,8", "Confidence", 0.8},
		{"confidence: 80%", "Confidence", 0.8},
		{"anchors: [a.go:1-2 @abc =def, b.go]", "Anchors", []Anchor{{"a.go", 1, 2, "abc", "def"}, {File: "b.go"}}},
		{"anchors:\n  - file: a.go\n    lines: [1, 2]\n    commit: abc\n  - {path: b.go, line: 3}", "Anchors", []Anchor{{"a.go", 1, 2, "abc", ""}, {"b.go", 3, 3, "", ""}}},
		{"anchors:\n  file: a.go\n  from: 1\n  to: 4", "Anchors", []Anchor{{"a.go", 1, 4, "", ""}}},
		{"root_cause: stale cache\nmetadata:\n  modified: 2026-01-01\n  owner: [ops]", "Other", list{"stale cache", "ops"}},
		{"---\n\n---\nname: real", "Name", "real"},
		{"name: \"\"\nmetadata:\n  node_type: memory\n---\n\n---\nname: real", "Name", "real"},
		{"name: x\n---\nText\n\n---\nname: y", "Body", "Text\n\n---\nname: y\n---\nBody.\n"},
	} {
		l := mustParse(t, file(c.header))
		if got := reflect.ValueOf(*l).FieldByName(c.field).Interface(); !reflect.DeepEqual(got, c.want) || l.Warnings != nil {
			t.Errorf("%s\n%s = %#v, want %#v; warnings %v", c.header, c.field, got, c.want, l.Warnings)
		}
	}
}

func TestWrappedOpeningIsFinished(t *testing.T) {
	const first = "Guidance for agents that work in this repository. It is the one source of"
	for text, want := range map[string]string{
		first + "\ntruth for them. Edit it here.\n": first + " truth for them.",
		first + "\n- a list\n":                      first,
		first:                                       first,
		"use pnpm\nnever force a push\n":            "use pnpm",
	} {
		if got := mustParse(t, []byte(text)).Description; got != want {
			t.Errorf("%q: description %q, want %q", text, got, want)
		}
	}
}

func TestWithoutHeader(t *testing.T) {
	for text, want := range map[string]string{
		"```sh\n# comment\n```\n# The title\nText":                         "The title",
		"#\u00a0Pasted from a page\nText":                                  "Pasted from a page",
		"First line.\n\n## Detail\n":                                       "First line.",
		"---\nProse between rules.\n---\nMore.":                            "Prose between rules.",
		"Example:\n```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n```":       "a: <<<<<<< HEAD",
		"| Service | Port |\n|---|---|\n| search | 7700 |\n":               "a: Service, Port",
		"# Overview\n\n**Date:** 2026-03-01\n\n**Problem:**\nKeys expire.": "Keys expire.",
		"<!--\ngenerated\n-->\n![logo](a.png)\n## Context\nPorts clash.":   "Ports clash.",
		"This file provides guidance to any agent here.\n\nA web shop.":    "A web shop.",
		"**Fix:** pin the version":                                         "**Fix:** pin the version",
	} {
		if l := mustParse(t, []byte(text)); l.Description != want || l.Body != text {
			t.Errorf("%q: description %q, body %q", text, l.Description, l.Body)
		}
	}
}

// savedAs returns the ways in which editors save one text.
func savedAs() map[string]func(string) []byte {
	crlf := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }
	return map[string]func(string) []byte{
		"LF":   func(s string) []byte { return []byte(s) },
		"BOM":  func(s string) []byte { return []byte(textutil.BOM + s) },
		"CRLF": func(s string) []byte { return []byte(crlf(s)) },
		"CR":   func(s string) []byte { return []byte(strings.ReplaceAll(s, "\n", "\r")) },
	}
}

func inUTF16(text string, order unicode.Endianness, mark unicode.BOMPolicy) []byte {
	data, _ := unicode.UTF16(order, mark).NewEncoder().Bytes([]byte(text))
	return data
}

func TestUTF16(t *testing.T) {
	const text = "---\r\nname: Учёт 😀 一\r\nprivate: true\r\n---\r\nТекст урока.\r\n"
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		marked, unmarked := inUTF16(text, order, unicode.UseBOM), inUTF16(text, order, unicode.IgnoreBOM)
		if got := mustParse(t, marked); !reflect.DeepEqual(got, mustParse(t, []byte(text))) {
			t.Errorf("read as %+v", got)
		}
		if got, _ := Update(marked, Delete("private")); string(got) != strings.Replace(text, "private: true\r\n", "", 1) {
			t.Errorf("an edit gave %q", got)
		}
		if _, err := Parse("a", unmarked); err == nil || !strings.Contains(err.Error(), "without a byte order mark") {
			t.Errorf("without a mark: %v", err)
		}
		if got, ok := Converted(unmarked); !ok || string(got) != text {
			t.Errorf("converted to %q", got)
		}
		for _, other := range [][]byte{marked, []byte(text), []byte("a stray\x00 zero."), make([]byte, 100)} {
			if _, ok := Converted(other); ok {
				t.Errorf("%q was converted", other)
			}
		}
	}
}

// A list of the kind textList can hold lines of the rule language, however they are written.
func TestItemsAreRawLines(t *testing.T) {
	const line = `edit "*.css", "*.scss" adding /color: #[0-9a-f]+/`
	for _, header := range []string{
		"Commands: " + line, "commands:\n  - " + line, "commands:\n- '" + line + "'",
		"metadata:\n  commands:\n    - " + strconv.Quote(line),
	} {
		if got := mustParse(t, file(header)).Commands; !slices.Equal(got, []string{line}) {
			t.Errorf("%s: got %q", header, got)
		}
	}
}

func TestEncodingsReadAlike(t *testing.T) {
	const text = "---\nname: Учёт 😀\nkeywords:\n  - 备份\nprivate: true\n---\nТекст урока.\n\nЕщё.\n"
	want := mustParse(t, []byte(text))
	for name, save := range savedAs() {
		if got := mustParse(t, save(text)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestUnreadable(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   "a.md: the file is empty",
		textutil.BOM + " \r\n":               "a.md: the file is empty",
		"---\n---\n":                         "a.md: the file is empty",
		"\x89PNG\r\n\x1a\n\x00\x00\x00\x0dI": "a.md:3: binary",
		"some text\x00 cut\n":                "a.md:1: binary",
		"ok\r\n\xd3\xf0\xee\xea\n":           "a.md:2: byte 0xD3 is not valid UTF-8",
		"\n---\nname: x\nBody":               "a.md:2: the header that starts here has no closing",
		"---\nname: x\ndescription: \"open\ntype: \"y\"\n---\nBody": "a.md:3: the quote",
		"---\ntags:\n  - a\n  - 'b\n---\nBody":                      "a.md:4: the quote",
		"a\n<<<<<<< HEAD\nb\n=======\nc\n>>>>>>> x\n":               "a.md:2: git conflict markers",
		strings.Repeat("x", MaxSize+1):                              "a.md: 1048577 bytes is over the limit",
	} {
		_, err := Parse("a", []byte(text))
		var problem *Problem
		if !errors.As(err, &problem) || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
		if _, err := Update([]byte(text), Set("topic", "x")); err == nil {
			t.Errorf("%.40q: Update accepted it", text)
		}
	}
}

func TestWarningsNameTheLine(t *testing.T) {
	for line, want := range map[string]string{
		"reverify_after: 01.01.2026": "YYYY-MM-DD",
		"valid_at: 03/04/2026":       "ambiguous",
		"valid_at: 2026-02-30":       "not a date",
		"confidence: 7":              "from 0 to 1",
		"confidence: NaN":            "from 0 to 1",
		"pinned: sure":               "neither true nor false",
		"anchors: a.go:9-3":          "in order",
		"paths: [a, b":               "no closing",
		"just some words here now":   "key: value",
	} {
		l := mustParse(t, file("name: x\n"+line+"\ntopic: kept"))
		if len(l.Warnings) != 1 || l.Warnings[0].Line != 3 || !strings.Contains(l.Warnings[0].Cause, want) || l.Topic != "kept" {
			t.Errorf("%s: warnings %v, topic %q", line, l.Warnings, l.Topic)
		}
	}
}

var privateHeaders = []string{
	"private: yes", "Private: True", "private: on", "private: 1", `"private": "true"`, "private:true", "private = true",
	"private: maybe", "private:", "private: true # why", "private: false\nprivate: true", "- private: true",
	"sensitive: ja", "type: user", "type: 'Private'", "type: sensitive # keys", "type: [feedback, user]", "type:\n  - user",
	"type: feedback\nmetadata:\n  type: user", "metadata: {type: user, topic: x}", "a:\n  b:\n    private: true",
	"description: text\n  private: true", "tags:\n  - a\n  private: true", "visibility: private", "type: >\n  user",
	"name: x\n---\n---\ntype: user", "tags: [a, b\nprivate: true", "{\"private\": true, \"name\": \"x\"}",
}

func TestPrivacyInATOMLHeader(t *testing.T) {
	for header, want := range map[string]bool{
		"title = \"\"\"\nPay\n\"\"\"\nprivate = true": true, "[params]\n  type = 'user'": true, "sensitive=true": true,
		"private = false": false, "type = \"post\"": false,
	} {
		if got := mustParse(t, []byte("+++ \r\n"+header+" \r\n+++ \r\nprivate = true\r\n")).Private; got != want {
			t.Errorf("%q: private is %v", header, got)
		}
	}
}

func TestPrivacyFailsClosed(t *testing.T) {
	for _, header := range privateHeaders {
		data := file("topic: kept\n" + header)
		if !mustParse(t, data).Private || !mustParse(t, append([]byte("\n"+textutil.BOM), data...)).Private {
			t.Errorf("%q is not private", header)
		}
		public, err := Public(data)
		if err != nil {
			t.Fatalf("%q: %v", header, err)
		}
		if l := mustParse(t, public); l.Private || l.Topic != "kept" {
			t.Errorf("Public(%q) = %q", header, public)
		}
	}
	for _, header := range []string{"private: false", "private: No", "type: user-interface", "description: |\n  private: true"} {
		if mustParse(t, file(header)).Private {
			t.Errorf("%q is private", header)
		}
	}
	if _, err := Public(file("flags:\n  - private: true")); err == nil {
		t.Error("Public left a lesson private without saying so")
	}
}

func TestFolderGivesTheType(t *testing.T) {
	if l, _ := Parse("decisions/queues", []byte("Text")); l.Type != "decision" {
		t.Errorf("type %q", l.Type)
	}
}

func TestFolders(t *testing.T) {
	for id, want := range map[string][2]bool{
		"user/a": {true, false}, "wiki/Private/a": {true, false}, "user": {}, "users/a": {},
		"archive/a": {false, true}, "_archive/user/a": {true, true}, "archive": {},
	} {
		l, _ := Parse(id, file("status: active"))
		if got := [2]bool{l.Private, l.Status == Archived}; got != want || PrivatePath(id+".md") != want[0] {
			t.Errorf("%s: private, archived = %v", id, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, header := range privateHeaders {
		f.Add(file(header))
	}
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, data []byte) {
		l, err := Parse("a", data)
		if err != nil {
			return
		}
		Links(l.Body)
		if l.Status == "" || strings.Contains(l.Description, "\n") || l.Sensitive && !l.Private {
			t.Fatalf("%+v", l)
		}
		if public, err := Public(data); err == nil && mustParse(t, public).Private {
			t.Fatalf("still private: %q", public)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	data := []byte(sample + strings.Repeat("A line of an ordinary lesson body, of ordinary length.\n", 40))
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		mustParse(b, data)
	}
}

func TestNestingTooDeepToReadIsPrivate(t *testing.T) {
	for _, open := range []string{"{a: ", "[{a: "} {
		if !mustParse(t, file("x: "+strings.Repeat(open, 5000)+"b")).Private {
			t.Errorf("%q is not private", open)
		}
	}
}
