package web

import (
	"fmt"
	"path/filepath"

	"gitmem/internal/memory"
)

type overviewReply struct {
	Name     string `json:"name"`
	Personal bool   `json:"personal,omitempty"` // the personal store is served
	// Revision changes whenever the store does.
	Revision  string      `json:"revision"`
	Today     memory.Date `json:"today"`
	Conflicts int         `json:"conflicts"`
	// Problems are files whose present text the agent does not get.
	Problems []string `json:"problems"`
}

// overview returns the memory's name, revision and problems. The page polls it, so it is the route that
// commits edits made in the folder.
func overview(c *call) (overviewReply, error) {
	m := c.memory
	out := overviewReply{Name: "Personal store", Today: memory.Date(memory.Today()), Problems: []string{}}
	if out.Personal = m.Project == nil; !out.Personal {
		out.Name = filepath.Base(m.Project.MainRoot())
	}
	pending, err := m.Refresh(c.ctx)
	if err != nil { // what is committed can still be read
		out.Problems = append(out.Problems, "Changes in the lessons folder were not committed: "+err.Error())
	}
	for _, held := range pending.Held {
		out.Problems = append(out.Problems, "Not committed: "+held.Error())
	}
	if len(pending.Missing) > 0 {
		out.Problems = append(out.Problems,
			fmt.Sprintf("%d files vanished from the folder at once; see %s", len(pending.Missing), c.command("missing")))
	}
	head, err := m.Store.Head()
	if err != nil {
		return out, err
	}
	unresolved, err := m.Conflicts()
	out.Revision, out.Conflicts = head.Shared+"+"+head.Private, len(unresolved)
	return out, err
}
