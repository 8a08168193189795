package rules

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func format(text string) (string, []Problem) {
	out, problems := Format(File{Name: "gitmem.rules", Data: []byte(text)})
	return string(out), problems
}

func TestFormat(t *testing.T) {
	const messy = `

# head   
set   models.known=[ 'a',
 “b”, # why


]
rule "a"
{ # open

on edit "x" ,"y"
except "z" show lesson "l"
      # last
} # shut
rule "b" { on prompt exact 'say "hi"' show "t" }
# tail`
	const want = `# head
set models.known = ["a",
  "b", # why
]
rule "a" { # open

  on edit "x", "y"
    except "z"
  show lesson "l"
  # last
} # shut
rule "b" {
  on prompt exact "say \"hi\""
  show "t"
}

# tail
`
	crlf := strings.ReplaceAll(example, "\n", "\r\n")
	for in, want := range map[string]string{messy: want, example: example, crlf: crlf, "": ""} {
		if got, problems := format(in); got != want || problems != nil {
			t.Errorf("got\n%s\nwant\n%s\nproblems: %v", got, want, problems)
		}
	}
	if got, problems := format(`rule "a" {`); got != "" || len(problems) != 1 {
		t.Errorf("a broken file gave %q, %v", got, problems)
	}
}

func tokenValues(text string) (values []string) {
	c := compiler{set: &Set{}, file: File{Data: []byte(text)}}
	for _, t := range c.tokens() {
		values = append(values, t.Value)
	}
	return values
}

// checkRoundTrip holds for any well-formed file: formatting keeps every token
// and comment, changes no meaning, and has nothing to do the second time.
func checkRoundTrip(t interface{ Fatalf(string, ...any) }, text string) {
	once, problems := format(text)
	if problems != nil {
		t.Fatalf("%s\nis refused: %v", text, problems)
	}
	if twice, problems := format(once); twice != once {
		t.Fatalf("formatted once:\n%s\ntwice:\n%s\n%v", once, twice, problems)
	}
	if before, after := tokenValues(text), tokenValues(once); !slices.Equal(before, after) {
		t.Fatalf("tokens changed from %q to %q", before, after)
	}
	if before, after := compile(text), compile(once); len(before.rules) != len(after.rules) || len(before.Problems) != len(after.Problems) {
		t.Fatalf("the meaning of\n%s\nchanged in\n%s", text, once)
	}
}

func TestFormatRoundTrip(t *testing.T) {
	text := rapid.Map(rapid.String(), Quote)
	file := rapid.Custom(func(t *rapid.T) string {
		pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "choice") }
		gap := func() string { return pick(" ", "\t ", "\n", "\n\n\n", " # note \"\n", "\n# own line\n\n") }
		list := func(item func() string) string {
			items := item()
			for range rapid.IntRange(0, 2).Draw(t, "more") {
				items += pick(",", " ,") + gap() + item()
			}
			return items
		}
		str := func() string { return pick(text.Draw(t, "text"), `'a "b"'`, `“c”`, `"#"`) }
		pat := func() string { return pick(str(), "exact "+str(), `/a\/[/#]"/i`) }
		var out string
		for range rapid.IntRange(0, 4).Draw(t, "statements") {
			switch pick("set", "close", "rule") {
			case "set":
				out += "set start.notes" + pick("=", " = ") + pick("on", "5", list(str), "["+gap()+list(str)+gap()+"]")
			case "close":
				out += "close " + list(pat)
			default:
				out += "rule " + str() + gap() + "{"
				for range rapid.IntRange(0, 4).Draw(t, "clauses") {
					out += gap() + pick("on prompt"+gap()+list(pat), "on edit "+list(str)+gap()+"except "+str(),
						"pause lesson "+list(str)+gap()+str(), "deny "+str(), "quiet error "+list(str),
						"on modify "+str()+gap()+"adding "+list(pat)+gap()+"removing"+gap()+pat(), "fires edit "+list(str)+gap()+"adding "+str())
				}
				out += gap() + "}"
			}
			out += gap() + "\n"
		}
		return out
	})
	for seed := range 300 {
		checkRoundTrip(t, file.Example(seed))
		if s := rapid.String().Example(seed); unquote(tokenValues(Quote(s))[0]) != s {
			t.Fatalf("%q does not survive Quote", s)
		}
	}
}

// checkFirings holds for any set and subject: a rule fires just if one of its
// triggers does, it is then not excepted, and only a call is refused.
func checkFirings(t *testing.T, set *Set, subject *Subject) {
	firings, excepted := set.Match(subject), set.Excepted(subject)
	want, spared := 0, 0
	for _, r := range set.rules {
		if slices.ContainsFunc(r.triggers, func(on Trigger) bool { return on.Match(subject, set.Case).Fires }) {
			want += len(r.actions)
		} else {
			spared++
		}
	}
	refuses := slices.ContainsFunc(firings, func(f Firing) bool { return f.Action != Show })
	if len(firings) != want || len(excepted) > spared || refuses && (subject.kind == Prompt || subject.kind == Error) {
		t.Errorf("on %v, got %+v and excepted %+v; want %d firings", subject.kind, firings, excepted, want)
	}
}

func FuzzCompile(f *testing.F) {
	f.Add(example, "git push --force")
	f.Add(`rule "a" { on command "rm -rf", /a b/ except "ssh x" on edit "*" adding "b" on tool "*" show "c" }`, "echo a b | ssh x rm -fr b")
	f.Add("set models.known = [a, 'b',] # c\nclose exact “x”", "don't x")
	f.Add("rule \"a\"{on error/\\bя\\w/i show\"\\u00e9\"}", "яя Closes #1")
	f.Fuzz(func(t *testing.T, text, subject string) {
		set := compile(text)
		if loaded := reload(t, set); !reflect.DeepEqual(loaded, set) {
			t.Fatalf("the cache changed the set:\n%+v\n%+v", set, loaded)
		}
		for _, p := range set.Problems {
			if p.Line < 1 || p.Column < 1 || !strings.HasPrefix(p.Detail(), "gitmem.rules:") {
				t.Fatalf("a problem has no place: %v", p)
			}
		}
		for kind := range lastKind + 1 {
			checkFirings(t, set, About(kind, subject))
		}
		checkFirings(t, set, AboutChange(Change{Path: "a", Removed: text, Added: subject}))
		for _, advice := range set.Advice() {
			if _, problems := ParseTrigger("", "command "+strings.TrimPrefix(advice.Suggestion, "write the phrase ")); problems != nil {
				t.Errorf("the advice %q cannot be followed: %v", advice.Suggestion, problems)
			}
		}
		if set.Closes(subject) != reload(t, set).Closes(subject) {
			t.Errorf("the cache changed whether %q closes", subject)
		}
		for _, id := range set.ClosedTasks(subject) {
			if !strings.Contains(strings.NewReplacer(`"`, "", "'", "").Replace(normalize(subject)), id) &&
				!strings.Contains(normalize(subject), id) {
				t.Errorf("the task %q is not in %q", id, subject)
			}
		}
		if _, problems := format(text); problems == nil {
			checkRoundTrip(t, text)
		}
	})
}

// On ASCII text, the machine and the needles must agree with Go's regexp.
func FuzzRegexp(f *testing.F) {
	for _, source := range []string{`\b(a+)(b*?)\b`, `(?i)x|\Bc(d|e)?$`, `[^\W\d]+\.`, `(?m)^\w{2,3}`, `[]\w-]+\Q\w\E`, defaultTaskPattern} {
		f.Add(source, "aab ab. X acd\nCloses #12 -]\\w")
	}
	f.Fuzz(func(t *testing.T, source, subject string) {
		re, err := regexp.Compile(source)
		if err != nil || asciiLength(source+subject) < len(source+subject) {
			return
		}
		p, err := newRegexp(source)
		if err != nil {
			return
		}
		want := re.FindStringIndex(subject)
		if got := newMachine(compileProgram(source)).find(subject, 0); !slices.Equal(got[:min(len(got), 2)], want) {
			t.Errorf("the machine finds %v, regexp %v", got, want)
		}
		if _, got := p.find(&text{original: subject}, false); got != (want != nil) {
			t.Errorf("with needles %q, matched = %v", p.needles, got)
		}
	})
}
