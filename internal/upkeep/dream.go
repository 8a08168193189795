package upkeep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/store"
)

const (
	// A pending lesson is archived when it is both this old and this doubtful.
	pendingFor      = 30 * day
	tooDoubtful     = 0.3
	usualConfidence = 0.7 // for a pending lesson that states none

	confirmationsToPromote = 3
)

// A Plan is a clean-up. [Apply] carries out Archive, Moves and Core; the rest
// is for a person or an agent to judge. No list is nil.
type Plan struct {
	Archive []Proposal  `json:"archive"`
	Moves   []Move      `json:"moves"`
	Core    *CoreChange `json:"core,omitempty"`

	Duplicates     []Likeness `json:"duplicates"`
	Contradictions []Likeness `json:"contradictions"`
	Promotions     []Proposal `json:"promotions"`

	Applied bool `json:"applied"`
}

// A Proposal is a lesson and the reason to do something with it.
type Proposal struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
}

// Changes counts what [Apply] would do.
func (p *Plan) Changes() int {
	if p.Core != nil {
		return len(p.Archive) + len(p.Moves) + 1
	}
	return len(p.Archive) + len(p.Moves)
}

// Questions counts what is left to judgement.
func (p *Plan) Questions() int { return len(p.Duplicates) + len(p.Contradictions) + len(p.Promotions) }

// Dream returns the plan, and changes no lesson.
func Dream(ctx context.Context, m *memory.Memory) (*Plan, error) {
	lessons, err := ownLessons(ctx, m)
	if err != nil {
		return nil, err
	}
	p, _, err := planChanges(m, lessons)
	if err != nil {
		return nil, err
	}
	return p, p.addQuestions(ctx, m, lessons)
}

// Apply carries the plan out as one write, which undo reverts. With nothing to
// do it writes nothing, and a second run never has anything to do.
func Apply(ctx context.Context, m *memory.Memory) (p *Plan, err error) {
	var lessons []*memory.Detail
	err = m.Update(ctx, "Tidy", func(tx *store.Tx) (err error) {
		lessons, err = ownLessons(ctx, m)
		if err != nil {
			return err
		}
		var d *draft
		p, d, err = planChanges(m, lessons)
		if err != nil {
			return err
		}
		return d.commit(tx)
	})
	if err != nil {
		return nil, err
	}
	p.Applied = p.Changes() > 0
	return p, p.addQuestions(ctx, m, lessons)
}

func planChanges(m *memory.Memory, lessons []*memory.Detail) (*Plan, *draft, error) {
	d, err := newDraft(m)
	if err != nil {
		return nil, nil, err
	}
	p := &Plan{}
	p.Moves, err = d.moveDated(lessons)
	if err != nil {
		return nil, nil, err
	}
	p.Archive, err = d.archiveDecayed(lessons)
	if err != nil {
		return nil, nil, err
	}
	p.Moves, p.Archive = orEmpty(p.Moves), orEmpty(p.Archive)
	p.Core, err = d.tendCore(lessons)
	return p, d, err
}

func orEmpty[T any](list []T) []T { return append([]T{}, list...) }

func (p *Plan) addQuestions(ctx context.Context, m *memory.Memory, lessons []*memory.Detail) error {
	leaving := map[string]bool{}
	for _, proposal := range p.Archive {
		leaving[proposal.ID] = true
	}
	staying := slices.DeleteFunc(slices.Clone(lessons), func(d *memory.Detail) bool {
		// A lesson from a branch would seem to contradict the one that it is to replace.
		return !d.Current() || d.Unlanded != "" || leaving[d.ID] || isOverflow(d.ID)
	})
	duplicates, contradictions := compare(staying)
	p.Duplicates, p.Contradictions, p.Promotions = orEmpty(duplicates), orEmpty(contradictions), []Proposal{}
	for _, d := range staying {
		confirmations := len(slices.Compact(slices.Sorted(slices.Values(d.Evidence))))
		// A lesson about particular files would not hold in another project.
		if m.Project == nil || confirmations < confirmationsToPromote || d.Status != lesson.Active || len(d.Paths)+len(d.Anchors) > 0 {
			continue
		}
		if _, err := m.Find(ctx, "personal:"+d.ID, memory.View{}); errors.Is(err, memory.ErrNotFound) {
			p.Promotions = append(p.Promotions, Proposal{d.ID, fmt.Sprintf("confirmed %d times, and tied to no file", confirmations)})
		}
	}
	p.saveSummary(m)
	return ctx.Err()
}

// decayed returns why a lesson has waited too long to be confirmed, or "".
func decayed(m *memory.Memory, d *memory.Detail, today time.Time) string {
	since := cmp.Or(d.Lesson.ValidAt, d.Lesson.LastConfirmed)
	kind := strings.ToLower(d.Type + " " + d.Topic)
	if d.Status != lesson.Pending || !d.Current() || since.IsZero() || today.Sub(since) <= pendingFor ||
		d.Pinned || strings.EqualFold(d.Type, "reference") || strings.Contains(kind, "debug") {
		return ""
	}
	l := *d.Lesson
	l.Confidence = cmp.Or(l.Confidence, usualConfidence)
	// A slow clock may have written these.
	l.ValidAt = m.Misdates().Correct(d.Lesson, func(l *lesson.Lesson) time.Time { return l.ValidAt })
	l.LastConfirmed = m.Misdates().Correct(d.Lesson, func(l *lesson.Lesson) time.Time { return l.LastConfirmed })
	since = cmp.Or(l.ValidAt, l.LastConfirmed)
	if confidence := memory.Confidence(&l, today); confidence < tooDoubtful && today.Sub(since) > pendingFor {
		return fmt.Sprintf("pending since %s, with confidence down to %.2f", since.Format(time.DateOnly), confidence)
	}
	return ""
}

// archiveDecayed spares what a rule names, and what a lesson that stays links to.
func (d *draft) archiveDecayed(lessons []*memory.Detail) (archived []Proposal, err error) {
	today, names := memory.Today(), lesson.NewResolver()
	reasons, bodies := map[string]string{}, map[string]string{}
	var wanted []string
	for _, rule := range d.memory.Rules().Rules() {
		for _, named := range rule.Lessons {
			wanted = append(wanted, named.Text)
		}
	}
	refer := func(body string) {
		for _, link := range lesson.Links(body) {
			wanted = append(wanted, link.Target)
		}
	}
	for _, l := range lessons {
		names.Add(l.ID, l.Name)
		if reason := decayed(d.memory, l, today); reason != "" && !d.unsettled[store.LessonPath(l.ID)] {
			reasons[l.ID], bodies[l.ID] = reason, l.Body
		} else if l.Lasting() && !isOverflow(l.ID) {
			refer(l.Body)
		}
	}
	for ; len(wanted) > 0 && len(reasons) > 0; wanted = wanted[1:] {
		for _, id := range names.Resolve(wanted[0]) {
			if reasons[id] != "" {
				delete(reasons, id)
				refer(bodies[id])
			}
		}
	}
	for _, l := range lessons {
		if reasons[l.ID] == "" {
			continue
		}
		archived = append(archived, Proposal{l.ID, reasons[l.ID]})
		if err := d.edit(store.LessonPath(l.ID), l.Private, markArchived); err != nil {
			return nil, err
		}
	}
	return archived, nil
}
