package hooks

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/internal/text/shorten"
	"gitmem/rules"
)

// recentWork is how long the past is worth mentioning at a start.
const recentWork = 14 * 24 * time.Hour

// recapWork says where the last session stopped or, after compaction, this one.
func (h *handler) recapWork() error {
	if !h.settings.Start.Recap || h.Source == "resume" {
		return nil
	}
	if h.Source == "compact" {
		if h.state.Worked() || len(h.state.Shown) > 0 {
			h.notes = append(h.notes, recall.Note{Heading: h.say("start.working_set"), Text: h.state.Recap(8, h.say)})
		}
		return nil
	}
	earlier := h.local.Journals(1, recentWork, func(j session.Journal) bool {
		return j.ID != h.Session && (j.Root == h.state.Root || j.Branch == h.state.Branch)
	})
	for _, j := range earlier {
		// Which lessons mattered then says little about now.
		j.Shown, j.Written = nil, nil
		heading := h.say("start.recap", "when", j.Updated.Local().Format("2006-01-02 15:04"))
		h.notes = append(h.notes, recall.Note{Heading: heading, Text: j.Recap(3, h.say)})
	}
	return nil
}

const maxSuggested = 5

// suggestLessons names lessons that fit the branch and its recent changes. They
// are only named, so each is still shown in full when its moment comes.
func (h *handler) suggestLessons() error {
	if !h.settings.Start.Recap || h.memory.Store == nil || h.Source == "resume" {
		return nil
	}
	files, subjects := h.state.Edited, []string(nil)
	if h.Source != "compact" {
		files, subjects = h.recentChanges()
	}
	if branch := h.state.Branch; !slices.Contains([]string{"", "main", "master", "trunk", "develop"}, branch) {
		subjects = slices.Insert(subjects, 0, strings.NewReplacer("/", " ", "-", " ", "_", " ").Replace(branch))
	}
	items, err := h.lessonsAbout(files, subjects)
	var lines []string
	for _, item := range items {
		if len(lines) < maxSuggested && !item.Pinned {
			lines = append(lines, item.ID+": "+shorten.Line(item.Description, 140))
		}
	}
	if len(lines) > 0 {
		h.notes = append(h.notes, recall.Note{Heading: h.say("start.suggested", "dir", h.memory.LessonsDir()), Text: strings.Join(lines, "\n")})
	}
	return err
}

// recentChanges gives up quietly on a repository that is empty or slow.
func (h *handler) recentChanges() (files, subjects []string) {
	ctx, cancel := context.WithTimeout(h.ctx, gitPatience/3)
	defer cancel()
	commits, _ := h.memory.Project.Commits(ctx, "HEAD", 3)
	files, _ = h.memory.Project.Dirty(ctx)
	for _, c := range commits {
		if time.Since(c.Time) < recentWork && !c.First {
			files, subjects = append(files, c.Files...), append(subjects, c.Subject())
		}
	}
	const maxFiles = 50
	files = slices.DeleteFunc(files, func(file string) bool { return file == memory.RulesFile || file[0] == '.' })
	return files[:min(len(files), maxFiles)], subjects
}

// lessonsAbout returns the lessons that fit some files, by their paths and
// their names, and some lines of text.
func (h *handler) lessonsAbout(files, texts []string) ([]memory.Item, error) {
	notes, err := recall.ForPaths(h.ctx, h.memory, rules.Read, files)
	var names []string
	for _, file := range files {
		names = append(names, strings.TrimSuffix(path.Base(file), path.Ext(file)))
	}
	for _, text := range append(slices.Clone(texts), strings.Join(names, " ")) {
		byWords, wordsErr := recall.ForWords(h.ctx, h.memory, text, files)
		notes, err = append(notes, byWords...), errors.Join(err, wordsErr)
	}
	return recall.Page{Shown: recall.Merge(notes)}.Lessons(), err
}
