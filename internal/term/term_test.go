package term

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"testing"
	"unicode"
)

// workflowCommand matches what GitHub's runner obeys, in both of its syntaxes.
var workflowCommand = regexp.MustCompile(`(?m)^[\s\p{Z}\p{Cf}]*::.*::|##\[`)

func TestValuesStayWithinTheirLine(t *testing.T) {
	var out strings.Builder
	w := NewWriter(&out)
	w.Printf("%-6s|%*s|%v|%q|%.1f\n", "a\r\nb", 3, "\x1b", errors.New("c\u2028d\re"), "f\n", 0.25)
	if want := "a b  |  \ufffd|c d\ufffde|\"f\\n\"|0.2\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestCodeThatIsNoCommandStaysAsItIs(t *testing.T) {
	const code = "::selection {\n  a::before, b::after\n:::note\n## [1.0]\n"
	var out strings.Builder
	NewWriter(&out).Block(code)
	if out.String() != code {
		t.Errorf("got %q", out.String())
	}
}

func FuzzOutput(f *testing.F) {
	for _, command := range []string{" \t::error::x", "\u200b::add-mask::x", "a\n::stop-commands::x\n", "a ###[error]x", "::::\x1b[2J\u009b"} {
		for cut := range command {
			f.Add(command[:cut], command[cut:])
		}
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		var out strings.Builder
		w := NewWriter(&out)
		w.Printf("%s", first)
		w.Styled(Bold, "%s\n", second)
		if strings.Count(out.String(), "\n") != 1 {
			t.Errorf("a value ended the line in %q", out.String())
		}
		w.Block(first)
		w.Block(second + "\n")
		encoded, _ := json.Marshal(first + second)
		before := out.Len()
		if err := w.JSON(string(encoded)); err != nil {
			t.Fatal(err)
		}
		var got string
		if err := json.Unmarshal([]byte(out.String()[before:]), &got); err != nil || got != string([]rune(first+second)) {
			t.Errorf("JSON gave back %q: %v", got, err)
		}
		control := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
		if workflowCommand.MatchString(out.String()) || strings.ContainsFunc(out.String(), control) {
			t.Errorf("printed %q", out.String())
		}
	})
}
