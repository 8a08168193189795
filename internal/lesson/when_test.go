package lesson

import (
	"slices"
	"testing"

	"go.yaml.in/yaml/v3"
)

func whenOf(t *testing.T, data []byte) []string {
	t.Helper()
	l, err := Parse("a", data)
	if err != nil {
		t.Fatal(err)
	}
	return l.When
}

func TestWhenIsWrittenSoThatYAMLReadsItToo(t *testing.T) {
	lines := []string{`edit "**/*.css" adding /\bcolor: #f/, "it's"`, `edit "a/**" adding /\d/`, "never", "step push"}
	data := New("", SetList("when", lines))
	var header struct{ When []string }
	if err := yaml.Unmarshal(data, &header); err != nil || !slices.Equal(header.When, lines) || !slices.Equal(whenOf(t, data), lines) {
		t.Errorf("YAML reads %q (%v) and Parse %q from\n%s", header.When, err, whenOf(t, data), data)
	}
}

func TestWhenIsReadInAnyShapeAndMergesAsASet(t *testing.T) {
	file := func(value string) []byte { return []byte("---\r\ndescription: d\r\nwhen: " + value + "\r\n---\r\n") }
	base, ours := file("step push"), file("|\r\n  step push\r\n  error /a: b #c/")
	merged, ok := Merge(base, ours, file(`['prompt "a", "b"']`))
	if want := []string{"error /a: b #c/", `prompt "a", "b"`}; !ok || !slices.Equal(whenOf(t, merged), want) {
		t.Errorf("got %v and\n%s", ok, merged)
	}
}
