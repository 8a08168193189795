package rules

import (
	"fmt"
	"strings"
	"testing"

	"gitmem/internal/glob"
)

func TestLinesAdded(t *testing.T) {
	far := strings.Repeat("filler\n", 20)
	for _, c := range []struct{ trigger, text, want string }{
		{`edit "src/**" adding "now"`, "a\nnow() + now()\nknown\nNOW", "[2 4]"},
		{`edit "src/**" adding /\bnow\(/, "later"`, "later\n" + far + "now()\r\n" + far + "é now()", "[1 22 43]"},
		{`edit "src/**" adding /^\s*import x$/`, "a\n\n\n  import x\n" + far + "import xy\n", "[4]"},
		{`edit "src/**" adding /except:\s+pass/`, far + "except:\n\n    pass\n" + far, "[21]"},
		{`edit "src/**" adding /\d{3}/`, "12\n123", "[2]"},
		{`create "*.py" adding /Ошибка/i`, "да\nОШИБКА", "[2]"},
		{`edit "src/**" adding /\bnow\b/`, "—now→\nénow\nnowé", "[1]"},
		{`edit "src/**" adding /\Anow/`, "a\nnow", "[]"},
		{`edit "src/**" adding /try[^;]*catch/`, far + "try\n\ncatch", "[21]"},
		{`edit "lib/**" adding "now"`, "now", "[]"},
		{`edit "src/**" except "a.py" adding "now"`, "now", "[]"},
	} {
		trigger, problems := ParseTrigger("", c.trigger)
		if trigger == nil {
			t.Fatal(problems)
		}
		got := trigger.LinesAdded(AboutChange(Change{Path: "src/a.py", Added: c.text}), glob.MindCase)
		if fmt.Sprint(got) != c.want {
			t.Errorf("%s: got %v, want %s", c.trigger, got, c.want)
		}
	}
}
