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
	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/session"
	"gitmem/internal/textutil"
	"gitmem/rules"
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

	lessons []*memory.Detail // as the changes leave them
	edits   *editSet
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
	p, err := planChanges(ctx, m)
	if err != nil {
		return nil, err
	}
	return p, p.addQuestions(ctx, m)
}

// Apply carries the plan out as one write, which undo reverts. With nothing to
// do it writes nothing, and a second run never has anything to do.
func Apply(ctx context.Context, m *memory.Memory) (p *Plan, err error) {
	_, err = m.Update(ctx, "Tidy", func(tx *memory.Tx) error {
		p, err = planChanges(ctx, m)
		if err != nil {
			return err
		}
		return p.edits.write(tx)
	})
	if err != nil {
		return nil, err
	}
	p.Applied = p.Changes() > 0
	return p, p.addQuestions(ctx, m)
}

// planChanges returns the part of a plan that [Apply] carries out.
func planChanges(ctx context.Context, m *memory.Memory) (*Plan, error) {
	lessons, err := ownLessons(ctx, m)
	if err != nil {
		return nil, err
	}
	edits, err := newEditSet(m)
	if err != nil {
		return nil, err
	}
	moves, movesErr := edits.moveDated(lessons)
	archived, archiveErr := edits.archiveDecayed(lessons)
	core, coreErr := edits.tidyCore(lessons)
	p := &Plan{Archive: orEmpty(archived), Moves: orEmpty(moves), Core: core, lessons: lessons, edits: edits}
	return p, cmp.Or(movesErr, archiveErr, coreErr)
}

func orEmpty[T any](list []T) []T { return append([]T{}, list...) }

// addQuestions completes a plan with what is left to judgement, and notes its size.
func (p *Plan) addQuestions(ctx context.Context, m *memory.Memory) error {
	leaving := map[string]bool{}
	for _, proposal := range p.Archive {
		leaving[proposal.ID] = true
	}
	staying := slices.DeleteFunc(p.lessons, func(d *memory.Detail) bool {
		// A lesson from a branch would seem to contradict the one that it is to replace.
		return !d.Current() || d.Unlanded != "" || leaving[d.ID] || isOverflow(d.ID)
	})
	duplicates, contradictions := compare(staying)
	p.Duplicates, p.Contradictions, p.Promotions = orEmpty(duplicates), orEmpty(contradictions), []Proposal{}
	for _, d := range staying {
		confirmations := len(textutil.Unique(slices.Clone(d.Evidence)))
		// A lesson about particular files would not hold in another project.
		isGeneral := m.Project != nil && len(d.Paths)+len(d.Anchors) == 0 &&
			!slices.ContainsFunc(d.Triggers(), func(t *rules.Trigger) bool { return len(t.Globs()) > 0 })
		if !isGeneral || confirmations < confirmationsToPromote || d.Status != lesson.Active {
			continue
		}
		if _, err := m.Find(ctx, "personal:"+d.ID, memory.View{}); errors.Is(err, memory.ErrNotFound) {
			reason := fmt.Sprintf("confirmed %d times, and tied to no file", confirmations)
			p.Promotions = append(p.Promotions, Proposal{d.ID, reason})
		}
	}
	m.Local().Keep(local.Dream, summaryKey(m), p.summary())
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
func (e *editSet) archiveDecayed(lessons []*memory.Detail) (archived []Proposal, err error) {
	today, names := memory.Today(), lesson.NewResolver()
	reasons, bodies := map[string]string{}, map[string]string{}
	var wanted []string
	for _, rule := range e.memory.Rules().Rules() {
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
		if reason := decayed(e.memory, l, today); reason != "" && !e.unsettled[store.LessonPath(l.ID)] {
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
		archive := func(old []byte) ([]byte, error) { return lesson.Update(old, archivingKeys(l.Lesson)...) }
		if err := e.edit(store.LessonPath(l.ID), l.Private, archive); err != nil {
			return nil, err
		}
	}
	return archived, nil
}

// A Summary is the size of a plan.
type Summary struct {
	Changes   int `json:"changes"`
	Questions int `json:"questions"`
}

func (p *Plan) summary() Summary {
	s := Summary{Changes: p.Changes(), Questions: p.Questions()}
	if p.Applied {
		s.Changes = 0
	} else if p.Core != nil && p.Core.onlyFigures {
		s.Changes-- // true every week, and so not news
	}
	return s
}

// summaryKey names what a plan is made from: the store's revision and, after a slash, the day.
func summaryKey(m *memory.Memory) string {
	head, _ := m.Store.Head() // planning reports a store that cannot be read
	return fmt.Sprint(head, "/", memory.Today().Unix())
}

// planSize returns the size of today's plan, and plans only if the memory has changed.
func planSize(ctx context.Context, m *memory.Memory) (Summary, error) {
	return local.Cached(m.Local(), local.Dream, summaryKey(m), func() (Summary, error) {
		plan, err := Dream(ctx, m)
		if err != nil {
			return Summary{}, err
		}
		return plan.summary(), nil
	})
}

func mentionDue(m *memory.Memory) bool {
	// A mention from the future was made by a wrong clock.
	return memory.Now().Sub(session.LastReminders(m.Local()).Dream).Abs() >= 7*day
}

// Mention returns the size of the plan, if that is not empty and nobody has been told for a
// week, and notes that someone now has. It is for a hook, so it knows only a plan that
// was made earlier, as [AfterSession] does, and from the lessons as they still are.
func Mention(ctx context.Context, m *memory.Memory) (s Summary, tell bool, err error) {
	s, key := local.Last[Summary](m.Local(), local.Dream)
	revision, _, _ := strings.Cut(key, "/")
	if s.Changes+s.Questions == 0 || !mentionDue(m) || !strings.HasPrefix(summaryKey(m), revision+"/") {
		return s, false, nil
	}
	return s, true, session.UpdateReminders(ctx, m.Local(), func(r *session.Reminders) { r.Dream = memory.Now() })
}
