package rules

import (
	"reflect"
	"strings"
	"testing"

	"gitmem/internal/glob"
)

func TestATriggerIsParsedAndMatchedAlone(t *testing.T) {
	const clock = `edit "src/**" except "src/clock.py" adding /\bnow\(\)/`
	for _, c := range []struct {
		line    string
		subject *Subject
		want    Verdict
	}{
		{clock, AboutChange(Change{Path: "src/a.py", Added: "t = now()"}), Verdict{true, `/\bnow\(\)/`, "now()"}},
		{clock, AboutChange(Change{Path: "src/clock.py", Added: "now()"}), Verdict{Pattern: "src/clock.py"}},
		{clock, About(Edit, "src/a.py"), Verdict{}},
		{clock, About(Read, "src/a.py"), Verdict{}},
		{`on command “git push --force” # why`, About(Command, "sudo git push -f"), Verdict{true, "git push --force", "git push -f"}},
		{`command "rm -rf" except "ssh lab"`, About(Command, "ssh lab rm -rf a"), Verdict{Pattern: "ssh lab"}},
		{`tool "merge_*" except "mcp__lab__*"`, AboutTool(ToolCall{Name: "hub-merge_pr", OwnName: "merge_pr"}), Verdict{true, "merge_*", "merge_pr"}},
		{`tool "merge_*" except "lab-*"`, AboutTool(ToolCall{Name: "lab-merge_pr", OwnName: "merge_pr"}), Verdict{Pattern: "lab-*"}},
	} {
		trigger, problems := ParseTrigger("when", c.line)
		if problems != nil {
			t.Fatal(problems)
		}
		if got := trigger.Match(c.subject, glob.MindCase); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.line, got, c.want)
		}
	}
}

func TestABrokenTriggerIsExplained(t *testing.T) {
	for line, want := range map[string]string{
		``:                      `1:1: expected a trigger (read, edit, `,
		`eidt "x"`:              `1:1: unknown trigger "eidt"; did you mean "edit"?`,
		`edit src/**`:           `1:6: expected a text in quotes, found "src"; put it in double quotes`,
		`on edit "x" ading /y/`: `1:13: expected the end of the line, found "ading"; did you mean "adding"?`,
		`edit "x" deny "y"`:     `1:10: expected the end of the line, found "deny"`,
		`step psuh`:             `1:6: unknown step "psuh"; did you mean "push"?`,
		`step commit push`:      `1:13: expected the end of the line, found "push"; separate`,
		`step`:                  `1:1: expected a step (commit, push, `,
		`step push without "x"`: `1:19: expected a trigger (read, `,
		`always use tabs`:       `1:8: expected the end of the line, found "use"`,
		`step pr without never`: `1:17: "always" and "never" stand alone`,
		`command "x" with "y"`:  `1:13: "with" is about a tool's arguments`,
		`command /(/`:           `1:9: bad pattern`,
		`read "x" adding "y"`:   `1:10: "adding" is about an edit's text`,
	} {
		trigger, problems := ParseTrigger("when", line)
		if trigger != nil || len(problems) != 1 || !strings.HasPrefix(problems[0].Error(), "when:"+want) {
			t.Errorf("%s\n got %v\nwant %s", line, problems, want)
		}
	}
}

// A line means alone what it means in a rule.
func FuzzParseTrigger(f *testing.F) {
	f.Add(`edit "a", "b" except "c" adding /d/i removing exact "e"`)
	f.Add(`tool "*" # all`)
	f.Add(`step push, "pr" except "wip" without tool "x" with /y/`)
	f.Fuzz(func(t *testing.T, line string) {
		line = "on " + line
		alone, problems := ParseTrigger("gitmem.rules", "\n"+line)
		if (alone == nil) != (len(problems) > 0) {
			t.Fatalf("got %v with the problems %v", alone, problems)
		}
		if alone == nil || !alone.kind.HasSubject() {
			return
		}
		set := compile("rule \"r\" {\n" + line + "\nshow \"x\"\n}")
		if len(set.rules) != 1 || !reflect.DeepEqual(&set.rules[0].triggers[0], alone) {
			t.Errorf("in a rule it gives %+v and the problems %v", set.rules, set.Problems)
		}
	})
}
