package hooks

import (
	"strings"
	"testing"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
)

// withTeammate has Ann write "migrations" and "db/indexes", and the user "mine".
func withTeammate(t *testing.T) *world {
	w := newWorld(t)
	t.Setenv("GIT_AUTHOR_NAME", "Ann")
	t.Setenv("GIT_AUTHOR_EMAIL", "ann@example.com")
	w.teach("migrations", migrations, "db/indexes", "Build them concurrently.\n")
	t.Setenv("GIT_AUTHOR_EMAIL", "DEV@example.com")
	w.teach("mine", "My own note.\n", "migrations", migrations+"I agree.\n")
	return w
}

func TestTeammatesLessonIsPausedOnce(t *testing.T) {
	w := withTeammate(t)
	file := w.lessonFile("migrations")
	shell := func(command string) func(*agent) result { return func(a *agent) result { return a.tryShell(command) } }
	edit := func(old, text string) func(*agent) result {
		return func(a *agent) result {
			return a.before("Edit", fields{"file_path": file, "old_string": old, "new_string": text})
		}
	}
	for name, try := range map[string]func(*agent) result{
		"rm":          shell("rm " + file),
		"glob":        shell("cd " + w.lessons + " && rm m*.md"),
		"folder":      shell("rm -r " + w.lessons),
		"gitmem path": shell(`rm "$(gitmem path)/lessons/migrations.md"`),
		"copy over":   shell("cp a.txt " + file),
		"redirect":    shell("echo Edit them freely. > " + file),
		"command":     shell("gitmem rm mine migrations"),
		"write": func(a *agent) result {
			return a.tryWrite(file, lessonText("Edit migrations freely", "", "It is fine."))
		},
		"edit": edit("Checksums break on deploy.", "Nothing happens."),
	} {
		a := w.session(name)
		a.read(file)
		try(a).refuses("migrations, by Ann <ann@example.com>", "supersedes").lacks("mine")
		a.endTurn()
		try(a).passes()
		a.endTurn()
	}
	for name, try := range map[string]func(*agent) result{
		"own":    shell("rm " + w.lessonFile("mine")),
		"append": shell("echo More. >> " + file),
		"new":    shell("cp a.txt " + w.lessons + "/"),
		"retire": shell("gitmem retire migrations"),
		"read":   shell(`cat "$(gitmem path)/lessons/migrations.md"`),
		"longer": func(a *agent) result { return a.tryWrite(file, migrations+"I agree.\nMore.\n") },
		"typo":   edit("deploy", "release"),
		"keys":   edit(`paths: ["db/**"]`, `paths: ["sql/**"]`),
	} {
		a := w.session(name)
		a.read(file)
		try(a).passes()
		a.endTurn()
	}
	w.session("deep").tryShell("rm -r "+w.lessons+"/*").refuses("db/indexes, by Ann", "migrations, by Ann")
	w.write("gitmem.rules", "set guard.teammates = false\n")
	w.session("off").tryShell("rm " + file).passes()
}

func TestTeammatesLessonIsPausedOnceWithoutAHook(t *testing.T) {
	m := withTeammate(t).memory("over MCP")
	revise := func(id, body string) error {
		item, err := m.Find(t.Context(), id, memory.View{})
		if err == nil {
			_, err = m.Revise(t.Context(), id, item.Rev, func(old []byte) ([]byte, error) { return lesson.SetBody(old, body) })
		}
		return err
	}
	if err := revise("migrations", "It is fine."); err == nil || !strings.Contains(err.Error(), "by Ann") {
		t.Errorf("the first try gave %v", err)
	}
	for _, id := range []string{"migrations", "mine"} {
		if err := revise(id, "It is fine."); err != nil {
			t.Error(err)
		}
	}
}
