package survey

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gitmem/internal/fsutil"
	"gitmem/internal/local"
)

func take(t *testing.T, files map[string]string, renames ...Rename) (dir local.Dir) {
	t.Helper()
	subject := Subject{
		State: "one", Root: t.TempDir(), Files: []string{"deleted.go"},
		Lead:    func(passage string) float64 { return float64(strings.Count(passage, "lesson")) },
		Renames: func() []Rename { return renames },
	}
	for name, text := range files {
		file := filepath.Join(subject.Root, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		subject.Files = append(subject.Files, name)
	}
	dir = local.Dir(t.TempDir())
	if err := Take(t.Context(), dir, subject); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestCounts(t *testing.T) {
	s := Open(take(t, map[string]string{
		"a/handler.go": "logError(); logError(); drainQueue()", "b/handler.go": "logError()", "c/b/handler.go": "logError()",
		"guide.md": "drainQueue", "logo.png": "\x00drainQueue",
	}))
	got := []int{s.FilesWithName("logError"), s.FilesWithName("drainQueue"), s.FilesEndingIn("handler.go"), s.FilesEndingIn("b/handler.go"), s.FilesEndingIn("x.go")}
	if want := []int{3, 1, 3, 2, 1}; !slices.Equal(got, want) {
		t.Errorf("counts %v, want %v", got, want)
	}
	if s.Due("one") || s.UsualLead() != unknownLead {
		t.Errorf("due %v, lead %v", s.Due("one"), s.UsualLead())
	}
}

func TestRenamesAreFollowed(t *testing.T) {
	s := Open(take(t, nil, Rename{"b.go", "c.go"}, Rename{"x.go", "y.go"}, Rename{"a.go", "b.go"}))
	if got := s.FormerPaths("c.go"); !slices.Equal(got, []string{"b.go", "a.go"}) || s.FormerPaths("b.go") != nil {
		t.Errorf("c.go was %v, and b.go %v", got, s.FormerPaths("b.go"))
	}
}

func TestUsualLeadIsThatOfOnePassageInTen(t *testing.T) {
	files := map[string]string{"a_test.go": strings.Repeat("lesson ", 50_000)}
	for n := range 100 {
		files[fmt.Sprintf("%d.go", n)] = strings.Repeat("lesson ", n) + strings.Repeat("\n", 800-7*n)
	}
	if lead := Open(take(t, files)).UsualLead(); lead != 90 {
		t.Errorf("lead %v, want 90", lead)
	}
}

func TestADamagedSurveyKnowsNothing(t *testing.T) {
	dir := local.Dir(t.TempDir())
	for _, name := range []local.Cache{summaryFile, countsFile, renamesFile} {
		if err := fsutil.Replace(dir.Path(name), []byte("{\na.go\tcut off"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if s := Open(dir); !s.Due("one") || s.FilesWithName("logError") != 1 || s.FormerPaths("a.go") != nil || s.UsualLead() != unknownLead {
		t.Error("a damaged survey answered")
	}
}

func TestASummaryInBareJSONStillOpens(t *testing.T) {
	dir := local.Dir(t.TempDir())
	if err := fsutil.Replace(dir.Path(summaryFile), []byte(`{"state":"one","lead":0.25}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if s := Open(dir); s.Due("one") || s.UsualLead() != 0.25 {
		t.Errorf("due %v, lead %v", s.Due("one"), s.UsualLead())
	}
}
