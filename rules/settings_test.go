package rules

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the settings table in docs/rules.md")

func TestSettings(t *testing.T) {
	set := mustCompile(t, `set language = RU
set guard.lint = off
set guard.task = false
set errors.enabled = on
set recall.limit = 0
set core.budget = 20_000
set core.warn_ratio = 0.5
set models.known = []
set subagents.strongest = "big"
set catalog.topics = [
  "db: Data: all of it",
  "ci",
]
set message.stop.record = "Line\n\"two\" {commit}"`)
	want := Defaults()
	want.Language, want.Guard.Lint, want.Guard.Task = "ru", false, false
	want.Recall.Limit, want.Core.Budget, want.Core.WarnRatio = 0, 20000, 0.5
	want.Models.Known, want.Subagents.Strongest, want.Catalog.Topics = nil, []string{"big"}, []string{"db: Data: all of it", "ci"}
	want.Messages = map[string]Message{"stop.record": {Position{"gitmem.rules", 14, 5}, "Line\n\"two\" {commit}"}}
	if !reflect.DeepEqual(set.Settings, want) {
		t.Errorf(" got %+v\nwant %+v", set.Settings, want)
	}
	if got, want := set.Settings.Topics(), []Topic{{"db", "Data: all of it"}, {"ci", "ci"}}; !reflect.DeepEqual(got, want) {
		t.Errorf("topics are %v", got)
	}
	if p := set.ProblemAt(set.Settings.Messages["stop.record"].Position, "", ""); !strings.HasPrefix(p.Source, "set message.stop.record") {
		t.Errorf("a caller's problem has the source line %q", p.Source)
	}

	var listing strings.Builder
	for _, s := range set.List() {
		fmt.Fprintf(&listing, "set %s = %s\n", s.Name, s.Value)
	}
	again := mustCompile(t, listing.String()).Settings
	if again.Messages["stop.record"].Text != want.Messages["stop.record"].Text {
		t.Errorf("the listing has the messages %v", again.Messages)
	}
	again.Messages = want.Messages
	if !reflect.DeepEqual(again, want) {
		t.Errorf("the listing does not read back:\n%s", listing.String())
	}
}

func TestEveryFieldHasOneRow(t *testing.T) {
	var s Settings
	rows := map[any]int{}
	for _, row := range s.table() {
		rows[row.target]++
	}
	var visit func(name string, v reflect.Value)
	visit = func(name string, v reflect.Value) {
		switch v.Kind() {
		case reflect.Map:
		case reflect.Struct:
			for i := range v.NumField() {
				visit(name+"."+v.Type().Field(i).Name, v.Field(i))
			}
		default:
			if n := rows[v.Addr().Interface()]; n != 1 {
				t.Errorf("%s has %d rows", name, n)
			}
		}
	}
	visit("Settings", reflect.ValueOf(&s).Elem())
}

func readText(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func TestManualListsTheSettings(t *testing.T) {
	const page, start, end = "../docs/rules.md", "<!-- settings -->\n", "<!-- /settings -->"
	table := "| Setting | Type | Default | Meaning |\n|---|---|---|---|\n"
	for _, s := range Compile().List() {
		preset := "`" + s.Default + "`"
		if s.Type == string(patternSetting) {
			preset = "see above"
		}
		table += fmt.Sprintf("| `%s` | %s | %s | %s |\n", s.Name, s.Type, preset, s.Help)
	}
	before, rest, _ := strings.Cut(readText(t, page), start)
	listed, after, _ := strings.Cut(rest, end)
	if *update {
		if err := os.WriteFile(page, []byte(before+start+table+end+after), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if listed != table {
		t.Errorf(`the settings table in %s is out of date; run "go test ./rules -update"`, page)
	}
	for block := range strings.SplitSeq(before, "```\n") {
		if strings.HasPrefix(block, "set ") || strings.HasPrefix(block, "rule ") {
			mustCompile(t, block)
		}
	}
}

// The script rules-starter runs their tests.
func TestStarterRules(t *testing.T) {
	starter := readText(t, "../templates/starter.rules")
	_, examples, _ := strings.Cut(starter, "\n# rule ")
	for text, rules := range map[string]int{starter: 0, "rule " + strings.ReplaceAll(examples, "\n# ", "\n"): 5} {
		set := mustCompile(t, text)
		if formatted, _ := format(text); formatted != text || len(set.Rules()) != rules {
			t.Errorf("%d rules, want %d; formatted:\n%s", len(set.Rules()), rules, formatted)
		}
	}
}
