package templates

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gitmem/rules"
)

func TestLanguagesAgree(t *testing.T) {
	if !slices.Equal(idsOf(english), idsOf(russian)) {
		t.Fatalf("ids differ:\n%v\n%v", idsOf(english), idsOf(russian))
	}
	for _, id := range idsOf(english) {
		en, ru := lookup(english, id), lookup(russian, id)
		if en == "" || en == ru || !slices.Equal(placeholders(en), placeholders(ru)) {
			t.Errorf("%s: %q and %q", id, en, ru)
		}
	}
}

// A mistyped id would give an empty message, and an unused one misleads
// whoever replaces it.
func TestCodeAndCatalogueAgree(t *testing.T) {
	var source strings.Builder
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		data, err := os.ReadFile(path)
		source.Write(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, id := range idsOf(english) {
		if !strings.Contains(source.String(), `"`+id+`"`) {
			t.Errorf("nothing says %s", id)
		}
	}
	for _, call := range regexp.MustCompile(`(?:\bsay|\bsay\.Text|essages\.Text)\("([a-z_.]+)"(.*)`).FindAllStringSubmatch(source.String(), -1) {
		text := lookup(english, call[1])
		if text == "" {
			t.Errorf("there is no message %s", call[1])
		}
		for _, name := range placeholders(text) {
			if !strings.Contains(call[2], `"`+name+`"`) {
				t.Errorf("%s is said without {%s}", call[1], name)
			}
		}
	}
}

func TestReplacements(t *testing.T) {
	set := rules.Compile(rules.File{Name: "gitmem.rules", Data: []byte(`set message.notes.more = "And {count}, {\"json\": 1}."
set message.notes.rule = "{rool}"
set message.notes.intor = "x"
`)})
	messages := MessagesFor(&set.Settings)
	if got := messages.Text("notes.more", "count", "{count}"); got != `And {count}, {"json": 1}.` {
		t.Error(got)
	}
	if got := messages.Text("notes.rule", "rule", "r"); got != `Rule "r":` {
		t.Error(got)
	}
	problems := CheckMessages(set)
	if len(problems) != 2 || !strings.Contains(problems[0].Error(), `"notes.intro"`) || !strings.Contains(problems[1].Error(), "gitmem.rules:2:") {
		t.Error(problems)
	}
}
