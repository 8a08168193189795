package memory

import (
	"context"

	"gitmem/internal/local"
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

// earlierChoice is empty if the project's own remote was in use.
func earlierChoice(p *project.Project) choice {
	return local.Load[choice](local.Dir(p.CommonDir), local.RemoteChoice)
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
		return local.Dir(m.Project.CommonDir).Remove(local.RemoteChoice)
	}
	remote, err := m.Store.Remote(false)
	if err != nil {
		return err
	}
	return local.Dir(m.Project.CommonDir).Save(local.RemoteChoice, choice{1, repo, remote.Branch})
}
