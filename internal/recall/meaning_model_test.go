//go:build model

package recall

import (
	"path/filepath"
	"slices"
	"testing"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/search"
	"gitmem/internal/search/embed"
)

func TestRealModelFindsParaphrasesAndStaysQuiet(t *testing.T) {
	ctx := t.Context()
	dir, err := embed.Obtain(ctx, "", embed.Progress{})
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_DATA_HOME", home)
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(home, "gitconfig"))
	m, err := memory.OpenPersonal(ctx, memory.Options{Warn: func(err error) { t.Error(err) }})
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	for id, description := range map[string]string{
		"refunds":     "Refunds must be approved by a manager before money is returned to a customer",
		"migrations":  "Never edit a database migration that has been applied",
		"thumbnails":  "Uploaded photos are resized to thumbnails by a background worker",
		"despliegues": "Para desplegar hay que esperar a que pase la integración",
	} {
		if _, err := m.Add(ctx, lesson.Lesson{ID: id, Description: description}, memory.AddOptions{}); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := embed.UseLocal(ctx, m, dir, nil); err != nil {
		t.Fatal(err)
	}
	items, err := search.Lessons(ctx, m.Library, memory.Query{Text: "shrink pictures"})
	if err != nil || len(items) != 1 || items[0].ID != "thumbnails" {
		t.Errorf("search gave %v, %v", items, err)
	}
	for prompt, want := range map[string][]string{
		"giving shoppers their cash back: does the boss have to okay it?": {"refunds"},
		"make the images that users send smaller in size":                 {"thumbnails"},
		"thanks, that looks good to me":                                   nil,
		"rename this variable and fix the indentation":                    nil,
		"hay que cambiar el color del botón":                              nil,
	} {
		decision, err := Decide(ctx, m.Library, Event{Moment: AtPrompt, Prompt: prompt}, Seen{})
		var got []string
		for _, note := range decision.Notes {
			got = append(got, note.Lesson.ID)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, %v; want %q", prompt, got, err, want)
		}
	}
}
