package hooks

import (
	"context"
	"slices"

	"gitmem/internal/client"
	"gitmem/internal/importer"
	"gitmem/internal/recall"
	"gitmem/rules"
)

// withoutLoaded takes out the lessons that were imported from files which this
// client loads by itself. A client loads one that has paths only when its read
// tool opens such a file, so until then gitmem still gives it, as for a shell edit.
func (t triggers) withoutLoaded(d recall.Decision) recall.Decision {
	before := len(d.Notes)
	d.Notes = slices.DeleteFunc(slices.Clone(d.Notes), func(n recall.Note) bool {
		l := n.Lesson
		if l == nil || n.Rule != "" || len(l.Paths) > 0 && t.call.Tool != client.ReadTool || !t.client.Instructions.Loads(t.library.Project.Root, l.ImportedFrom) {
			return false
		}
		t.seen.Shown[n.Key()] = true
		d.Paused = slices.DeleteFunc(d.Paused, func(key string) bool { return key == n.PauseKey() })
		return true
	})
	if len(d.Notes) < before && d.Force == rules.Pause && len(d.Paused) == 0 {
		d.Force = rules.Show
	}
	return d
}

// nameChangedSources says, once, that imported files have changed since.
func (g greeter) nameChangedSources(context.Context) (answer, error) {
	changed, err := importer.NewlyChanged(g.memory.Store, g.memory.Project.Root)
	if len(changed) == 0 {
		return answer{}, err
	}
	return notice(g.say.Text("start.sources_changed", "files", g.say.List(changed))), err
}
