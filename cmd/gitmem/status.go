package main

import (
	"fmt"
	"strings"
	"time"

	"gitmem/internal/importer/watch"
	"gitmem/internal/memory"
	"gitmem/internal/term"
)

type pathCmd struct{ jsonFlag }

func (c *pathCmd) Run(e *env) error {
	m, err := e.open()
	if err != nil {
		return err
	}
	dir := struct {
		Path string `json:"path"`
	}{m.Store.Dir()}
	return e.print(c.jsonFlag, dir, func() { e.printf("%s\n", dir.Path) })
}

type statusCmd struct{ jsonFlag }

func (c *statusCmd) Run(e *env) error {
	m, _, err := e.openRefreshed()
	if err != nil {
		return err
	}
	s, err := m.Status(e.ctx)
	if err != nil {
		return err
	}
	return e.print(c.jsonFlag, s, func() {
		e.printf("Store     %s\n", s.Store)
		e.printf("Lessons   %d current (%d private), %d no longer in force%s\n",
			s.Lessons, s.Private, s.Closed, when(s.Personal > 0, fmt.Sprintf(", %d personal", s.Personal)))
		e.printHistoryStatus("Remote", s.HistoryStatus)
		if r := s.Review; r != nil {
			e.printf("          %d sent for review, on branch %s%s\n",
				len(r.Changes), r.Branch, when(r.URL != "", ": "+r.URL))
		}
		if s.FetchRemedy != "" {
			e.printf("          this clone does not fetch that branch, so `git pull` brings no lessons; run: %s\n",
				s.FetchRemedy)
		}
		if s.PrivateSync != nil {
			e.printHistoryStatus("Private", *s.PrivateSync)
		}
		e.printKeptBack(s.KeptBack)
		e.printConflictIDs(s.Conflicts)
		e.printChangedSources(m)
		for i := range s.Held {
			e.stdout.Styled(term.Yellow, "Not committed: %v\n", &s.Held[i])
		}
		if len(s.Missing) > 0 {
			e.stdout.Styled(term.Yellow, "%s\n", missingAdvice(s.Missing))
		}
		for i := range s.Problems {
			e.stdout.Styled(term.Yellow, "lessons/%v\n", &s.Problems[i])
		}
	})
}

func (e *env) printHistoryStatus(label string, s memory.HistoryStatus) {
	if s.Remote == "" {
		e.printf("%-9s none\n", label)
		return
	}
	e.printf("%-9s %s\n", label, s.Remote)
	if !s.LastSync.Succeeded.IsZero() {
		e.printf("          last synced %s\n", s.LastSync.Succeeded.Local().Format(time.DateTime))
	}
	if s.LastSync.Failure != "" {
		e.stdout.Styled(term.Yellow, "          last sync failed %s: %s\n",
			s.LastSync.Failed.Local().Format(time.DateTime), s.LastSync.Failure)
	}
	if len(s.Unpushed) > 0 {
		const listed = 10
		var ids []string
		for _, change := range s.Unpushed[:min(len(s.Unpushed), listed)] {
			ids = append(ids, change.ID)
		}
		e.printf("          %d unpushed: %s%s\n",
			len(s.Unpushed), strings.Join(ids, ", "), when(len(s.Unpushed) > listed, ", ..."))
	}
}

func (e *env) printChangedSources(m *memory.Memory) {
	if m.Project == nil {
		return
	}
	if changed := watch.Changed(m.Local(), m.Project.Root); len(changed) > 0 {
		e.printf("Changed since their import; `gitmem import PATH` brings the lessons up to date:\n")
		e.printFirstLines(changed)
	}
}
