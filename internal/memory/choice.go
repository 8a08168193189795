package memory

import (
	"context"
	"encoding/json"
	"path/filepath"

	"gitmem/internal/fsutil"
	"gitmem/internal/project"
)

// A choice is a copy, in the project's git directory, of the remote that was
// chosen for its store. A store that replaces a lost or abandoned one takes it
// over; otherwise lessons meant for a dedicated repository, or for this machine
// alone, would go to the code's remote.
type choice struct {
	Version int    `json:"version"`
	Repo    string `json:"repo"`
	Branch  string `json:"branch"`
}

func choiceFile(p *project.Project) string { return filepath.Join(p.CommonDir, "gitmem-remote.json") }

// earlierChoice is empty if the project's own remote was in use.
func earlierChoice(p *project.Project) (c choice) {
	if data, err := fsutil.ReadTracked(choiceFile(p)); err == nil {
		_ = json.Unmarshal(data, &c) // init prints the remote that it ends up with
	}
	return c
}

func (m *Memory) noteChoice(ctx context.Context) error {
	if m.Project == nil {
		return nil
	}
	repo, err := m.Store.Config(ctx, remoteKey)
	if err != nil {
		return err
	}
	if repo == "" {
		return fsutil.Remove(choiceFile(m.Project))
	}
	remote, err := m.Store.Remote(false)
	if err != nil {
		return err
	}
	return fsutil.WriteJSON(choiceFile(m.Project), choice{1, repo, remote.Branch})
}
