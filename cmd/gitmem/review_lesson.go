package main

import (
	"errors"
	"slices"
	"strings"
	"time"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/textutil"
	"gitmem/internal/upkeep"
)

// A lessonReview has the choices about one lesson of the queue.
type lessonReview struct {
	env    *env
	memory *memory.Memory
	entry  upkeep.Entry
	kept   bool // so it is off the queue already
}

// reviewLesson asks about a lesson that is stale, unhelpful, new or never recalled.
func (e *env) reviewLesson(m *memory.Memory, entry upkeep.Entry) (settled bool, err error) {
	d, err := m.Get(e.ctx, entry.ID, memory.View{})
	if errors.Is(err, memory.ErrNotFound) || err == nil && entry.Current() && !d.Current() {
		return e.settledMeanwhile(entry.ID)
	} else if err != nil {
		return false, err
	}
	entry.Item = d.Item
	e.printEntry(entry)
	e.printPreview(d.Body)
	r := &lessonReview{env: e, memory: m, entry: entry}
	forTeam := when(entry.Kind == upkeep.ReviewNew && entry.ByTeammate, " for the team")
	choices := []choice{{"[k]eep" + forTeam, r.keep}, {"[e]dit", r.edit}}
	if d.Status != lesson.Archived {
		choices = append(choices, choice{"[r]etire", r.retire})
	}
	privacy := choice{"[p]rivate", r.unshare}
	if d.Private {
		privacy = choice{"[s]hare", r.share}
	}
	return r.decide(append(choices, choice{"[d]elete", r.remove}, privacy, choice{"[v]iew", r.view})...)
}

// reviewKeptBack asks about a file that sync has kept back from the push.
func (e *env) reviewKeptBack(m *memory.Memory, entry upkeep.Entry) (settled bool, err error) {
	r := &lessonReview{env: e, memory: m, entry: entry}
	kept, still, err := r.keptBack()
	if err != nil {
		return false, err
	} else if !still {
		return e.settledMeanwhile(entry.ID)
	}
	e.printEntry(entry)
	var choices []choice
	if kept.Command != "" {
		choices = append(choices, choice{"[s]hare it as it is", r.share})
	}
	// A file that is no lesson can only be passed here.
	if d, err := m.Get(e.ctx, entry.ID, memory.View{}); err == nil && entry.Rev != "" {
		e.printPreview(d.Body)
		choices = append(choices, choice{"[e]dit", r.editKeptBack}, choice{"make it [p]rivate", r.unshare},
			choice{"[v]iew", r.view})
	}
	return r.decide(choices...)
}

// decide is [env.choose], and takes the lesson off the queue once it is settled.
func (r *lessonReview) decide(choices ...choice) (settled bool, err error) {
	settled, err = r.env.choose(choices...)
	if settled && !r.kept {
		err = upkeep.MarkReviewed(r.memory, r.entry)
	}
	return settled, err
}

func (r *lessonReview) keep() error {
	err := upkeep.Keep(r.env.ctx, r.memory, r.entry)
	r.kept = err == nil
	return err
}

func (r *lessonReview) view() error {
	source, err := r.memory.Source(r.env.ctx, r.entry.ID)
	if err != nil {
		return err
	}
	r.env.stdout.Block(textutil.Readable(source.Data) + "\n")
	return errAskAgain
}

// edit opens the lesson in the editor. If nothing is changed there, the question is asked again.
func (r *lessonReview) edit() error {
	written, err := r.env.editInEditor(r.memory, r.entry.ID, "")
	if err == nil && written.Rev == r.entry.Rev {
		return errAskAgain
	}
	return err
}

// editKeptBack opens the lesson in the editor, and fails if sync would still keep it back.
func (r *lessonReview) editKeptBack() error {
	if _, err := r.env.editInEditor(r.memory, r.entry.ID, ""); err != nil {
		return err
	}
	kept, still, err := r.keptBack()
	if still {
		return errors.New("sync still will not push it: " + kept.Reason)
	}
	return err
}

func (r *lessonReview) keptBack() (_ memory.KeptBack, still bool, _ error) {
	all, err := r.memory.KeptBack(r.env.ctx)
	if at := slices.IndexFunc(all, func(k memory.KeptBack) bool { return k.ID == r.entry.ID }); at >= 0 {
		return all[at], true, err
	}
	return memory.KeptBack{}, false, err
}

func (r *lessonReview) retire() error {
	if r.env.warnOfRules(r.memory, r.entry.ID) && r.env.readKey("Retire it all the same? [y/N]") != 'y' {
		return errAskAgain
	}
	_, err := r.memory.Retire(r.env.ctx, r.entry.ID, time.Time{}, "")
	return err
}

func (r *lessonReview) remove() error {
	r.env.warnOfRules(r.memory, r.entry.ID)
	if r.env.readKey("Delete "+r.entry.ID+"? [y/N]") != 'y' {
		return errAskAgain
	}
	_, err := r.memory.Remove(r.env.ctx, r.entry.ID)
	return err
}

func (r *lessonReview) share() error {
	if r.env.readKey("Share "+r.entry.ID+" with the team? [y/N]") != 'y' {
		return errAskAgain
	}
	written, err := r.memory.Share(r.env.ctx, r.entry.ID)
	if err == nil {
		r.entry.ID = written[0].ID
	}
	return err
}

func (r *lessonReview) unshare() error {
	withdrawn, err := r.memory.Unshare(r.env.ctx, r.entry.ID)
	if len(withdrawn.PushedTo) > 0 {
		r.env.printf("It is private from now on, but earlier versions were pushed to %s.\n",
			strings.Join(withdrawn.PushedTo, ", "))
	}
	return err
}
