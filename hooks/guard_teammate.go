package hooks

import (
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
)

// The teammates guard pauses a call once if it would delete or rewrite a lesson that
// someone else wrote. It runs git only for a call that does so to some lesson.

func teammatePause(id string) string { return "teammate:" + id }

func guardTeammatesLessons(e *event) error {
	ids, err := e.endangered()
	ids = slices.DeleteFunc(ids, func(id string) bool {
		return e.seen.Paused[teammatePause(id)] && !e.pauseIsUnread(teammatePause(id))
	})
	if err != nil || len(ids) == 0 {
		return err
	}
	authors, err := e.memory.TeammatesOf(e.ctx, ids)
	if err != nil || len(authors) == 0 {
		return err
	}
	var named, keys []string
	for _, id := range slices.Sorted(maps.Keys(authors)) {
		named = append(named, e.say.Text("team.whose", "id", id, "author", authors[id]))
		keys = append(keys, teammatePause(id))
	}
	e.refuse(rules.Pause, e.say.Text("team.paused", "lessons", e.say.List(named)), keys...)
	return nil
}

// guardConsolidation keeps the agent that tidies a client's memory away from teammates'
// lessons. A pause would not do, since nobody watches that agent.
func guardConsolidation(e *event) error {
	ids, err := e.endangered()
	if err != nil || len(ids) == 0 {
		return err
	}
	authors, err := e.memory.TeammatesOf(e.ctx, ids)
	if len(authors) > 0 {
		e.refuse(rules.Deny, e.say.Text("team.consolidation", "lessons", e.say.List(slices.Sorted(maps.Keys(authors)))))
	}
	return err
}

// endangered lists the lessons that the call deletes, rewrites, or changes in a way
// that cannot be told beforehand.
func (e *event) endangered() ([]string, error) {
	return e.harmed(e.destroys, "rm", "edit", "purge", "unshare")
}

// harmed lists the lessons whose files the call harms, or that it names to one of gitmem's subcommands.
func (e *event) harmed(harms func(string, []shell.Change) bool, subcommands ...string) (ids []string, err error) {
	ids = e.namedToGitmem(subcommands)
	byPath := e.changesInStore()
	for path, changes := range byPath {
		if id, isLesson := store.LessonID(path); isLesson && !strings.ContainsAny(path, "*?[") {
			if harms(path, changes) {
				ids = append(ids, id)
			}
			continue
		}
		// A glob or a folder.
		items, err := e.memory.List(e.ctx, memory.Filter{All: true})
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			file := store.LessonPath(item.ID)
			inFolder := removes(path, changes) &&
				(path == "." || strings.HasPrefix(file, path+"/") || glob.Match("./"+path+"/**", file))
			if e.memory.Owns(item) && (inFolder || glob.Match("./"+path, file) && harms(file, changes)) {
				ids = append(ids, item.ID)
			}
		}
	}
	return ids, nil
}

// changesInStore groups the call's changes by the store's name for their path.
func (e *event) changesInStore() map[string][]shell.Change {
	byPath := map[string][]shell.Change{}
	if len(e.call.StoreEdited) > 0 {
		for _, change := range e.changes() {
			if path, ok := e.memory.StorePath(project.RealPath(filepath.FromSlash(change.Path))); ok {
				byPath[path] = append(byPath[path], change)
			}
		}
	}
	// The shell's parser cannot know where $(gitmem path) leads.
	if e.namesStore && (e.runs("rm") || e.runs("mv")) {
		for _, rest := range strings.Split(e.Command, "gitmem path)")[1:] {
			unquoted := strings.NewReplacer(`"`, "", "'", "", ";", " ", "\n", " ").Replace(rest)
			word, _, _ := strings.Cut(unquoted, " ")
			if path := strings.Trim(word, "/"); path != "" {
				byPath[path] = append(byPath[path], shell.Change{Op: shell.Remove})
			}
		}
	}
	return byPath
}

func removes(_ string, changes []shell.Change) bool {
	return slices.ContainsFunc(changes, func(c shell.Change) bool { return c.Op == shell.Remove })
}

// destroys reports whether changes leave little of a file, or may.
func (e *event) destroys(path string, changes []shell.Change) bool {
	old, blob := e.onDisk(path)
	if blob == "" || e.Consolidates { // for that agent, any change is too much
		return blob != ""
	}
	text, byShell := textutil.Readable(old), e.Tool == client.ShellTool
	for _, change := range changes {
		switch {
		case change.Op == shell.Replace:
			text = change.Added
		case change.Op == shell.Alter && change.Removed != "" && strings.Contains(text, change.Removed):
			text = strings.Replace(text, change.Removed, change.Added, 1)
		case change.Op == shell.Remove, byShell && (change.Op == shell.Alter || !e.appends()):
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

func (e *event) appends() bool {
	return strings.Contains(e.Command, ">>") || e.runs("tee -a") || e.runs("touch")
}

// namedToGitmem lists the lessons that the call gives to some of gitmem's own commands.
func (e *event) namedToGitmem(subcommands []string) (ids []string) {
	if !e.runsGitmem(subcommands...) {
		return nil
	}
	for _, command := range e.call.Effects.Commands {
		words := strings.Fields(command)
		at := slices.IndexFunc(words, func(word string) bool { return slices.Contains(subcommands, word) })
		if at < 1 || at > 3 || !strings.Contains(words[0], "gitmem") || slices.Contains(words, "--global") {
			continue
		}
		for _, ref := range words[at+1:] {
			item, err := e.memory.Find(e.ctx, strings.Trim(ref, `"'`), memory.View{})
			if err == nil && e.memory.Owns(item) {
				ids = append(ids, item.ID)
			}
		}
	}
	return ids
}
