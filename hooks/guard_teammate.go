package hooks

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/glob"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/shell"
	"gitmem/internal/textutil"
	"gitmem/rules"
	"gitmem/store"
	"gitmem/templates"
)

// A teammateGuard pauses a call once if it would delete or rewrite a lesson that
// someone else wrote. It runs git only for a call that does so to some lesson.
type teammateGuard struct {
	call   *call
	memory *memory.Memory
	say    templates.Messages
	pauses *pauses
}

func teammatePause(id string) string { return "teammate:" + id }

func (g teammateGuard) guardLessons(ctx context.Context) (answer, error) {
	ids, err := g.endangered(ctx)
	ids = slices.DeleteFunc(ids, func(id string) bool {
		return g.pauses.seen.Paused[teammatePause(id)] && !g.pauses.unread(teammatePause(id))
	})
	if err != nil || len(ids) == 0 {
		return answer{}, err
	}
	authors, err := g.memory.TeammatesOf(ctx, ids)
	if err != nil || len(authors) == 0 {
		return answer{}, err
	}
	var named, keys []string
	for _, id := range slices.Sorted(maps.Keys(authors)) {
		named = append(named, g.say.Text("team.whose", "id", id, "author", authors[id]))
		keys = append(keys, teammatePause(id))
	}
	return refusal(rules.Pause, g.say.Text("team.paused", "lessons", g.say.List(named)), keys...), nil
}

// endangered lists the lessons that the call deletes, rewrites, or changes in a way
// that cannot be told beforehand.
func (g teammateGuard) endangered(ctx context.Context) (ids []string, err error) {
	ids = g.namedToGitmem(ctx)
	byPath := g.changesInStore()
	for path, changes := range byPath {
		if id, isLesson := store.LessonID(path); isLesson && !strings.ContainsAny(path, "*?[") {
			if g.destroy(path, changes) {
				ids = append(ids, id)
			}
			continue
		}
		// A glob or a folder.
		items, err := g.memory.List(ctx, memory.Filter{All: true})
		if err != nil {
			return nil, err
		}
		removes := slices.ContainsFunc(changes, func(c shell.Change) bool { return c.Op == shell.Remove })
		for _, item := range items {
			file := store.LessonPath(item.ID)
			inFolder := removes && (path == "." || strings.HasPrefix(file, path+"/") || glob.Match("./"+path+"/**", file))
			if g.memory.Owns(item) && (inFolder || glob.Match("./"+path, file) && g.destroy(file, changes)) {
				ids = append(ids, item.ID)
			}
		}
	}
	return ids, nil
}

// changesInStore groups the call's changes by the store's name for their path.
func (g teammateGuard) changesInStore() map[string][]shell.Change {
	c, byPath := g.call, map[string][]shell.Change{}
	if len(c.located.StoreEdited) > 0 {
		for _, change := range slices.Concat(c.Edits, c.located.Effects.Changes) {
			if path, ok := g.memory.StorePath(project.RealPath(filepath.FromSlash(change.Path))); ok {
				byPath[path] = append(byPath[path], change)
			}
		}
	}
	// The shell's parser cannot know where $(gitmem path) leads.
	if c.namesStore && (c.runs("rm") || c.runs("mv")) {
		for _, rest := range strings.Split(c.Command, "gitmem path)")[1:] {
			word, _, _ := strings.Cut(strings.NewReplacer(`"`, "", "'", "", ";", " ", "\n", " ").Replace(rest), " ")
			if path := strings.Trim(word, "/"); path != "" {
				byPath[path] = append(byPath[path], shell.Change{Op: shell.Remove})
			}
		}
	}
	return byPath
}

// destroy reports whether changes leave little of a file, or may.
func (g teammateGuard) destroy(path string, changes []shell.Change) bool {
	old, blob := onDisk(g.memory.Store, path)
	if blob == "" {
		return false
	}
	text, byShell := textutil.Readable(old), g.call.Tool == client.ShellTool
	for _, change := range changes {
		switch {
		case change.Op == shell.Replace:
			text = change.Added
		case change.Op == shell.Alter && change.Removed != "" && strings.Contains(text, change.Removed):
			text = strings.Replace(text, change.Removed, change.Added, 1)
		case change.Op == shell.Remove, byShell && (change.Op == shell.Alter || !g.appends()):
			return true
		default:
			// A patch gives the lines of all its hunks together.
			for line := range strings.Lines(change.Removed) {
				text = strings.Replace(text, strings.TrimSuffix(line, "\n"), "", 1)
			}
			text += "\n" + change.Added
		}
	}
	return memory.Rewrites(old, []byte(text))
}

func (g teammateGuard) appends() bool {
	return strings.Contains(g.call.Command, ">>") || g.call.runs("tee -a") || g.call.runs("touch")
}

// namedToGitmem lists the lessons that gitmem's own commands are told to take away or replace.
func (g teammateGuard) namedToGitmem(ctx context.Context) (ids []string) {
	subcommands := []string{"rm", "edit", "purge", "unshare"}
	if !g.call.runsGitmem(subcommands...) {
		return nil
	}
	for _, command := range g.call.located.Effects.Commands {
		words := strings.Fields(command)
		at := slices.IndexFunc(words, func(word string) bool { return slices.Contains(subcommands, word) })
		if at < 1 || at > 3 || !strings.Contains(words[0], "gitmem") || slices.Contains(words, "--global") {
			continue
		}
		for _, ref := range words[at+1:] {
			if item, err := g.memory.Find(ctx, strings.Trim(ref, `"'`), memory.View{}); err == nil && g.memory.Owns(item) {
				ids = append(ids, item.ID)
			}
		}
	}
	return ids
}
