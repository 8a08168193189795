package memory

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"gitmem/internal/index"
	"gitmem/internal/lesson"
	"gitmem/internal/privacy"
	"gitmem/internal/textutil"
	"gitmem/store"
)

// Claude Code stops reading the core, MEMORY.md, at about so many bytes or lines.
const (
	CoreMaxBytes = 25000
	coreMaxLines = 200
)

// A CoreIndex is the set of lessons that the core links to, by the last part of their ids.
type CoreIndex map[string]bool

// IndexOfCore reads as much of a core as a client gives to its model.
func IndexOfCore(core string) CoreIndex {
	linked := CoreIndex{}
	for _, link := range lesson.Links(core[:min(len(core), CoreMaxBytes)]) {
		if link.Line <= coreMaxLines {
			linked[strings.TrimSuffix(path.Base(link.Target), ".md")] = true
		}
	}
	return linked
}

// Core returns the lessons that the store's core lists. A core that cannot be read lists none.
func (lib *Library) Core() CoreIndex {
	if !lib.Initialized() {
		return nil
	}
	data, _ := lib.own.store.ReadFile(store.CorePath)
	return IndexOfCore(textutil.Readable(data))
}

// Lists reports whether the core links to a lesson.
func (c CoreIndex) Lists(item Item) bool { return c[path.Base(item.ID)] }

// updateCore makes sure that MEMORY.md exists, and lists no closed or sensitive
// lesson. Claude Code gives that file to the model in every session.
func (m *Memory) updateCore(ctx context.Context, ix *index.Index) error {
	// A store that is read-only or busy can still be read; the next command tries again.
	if err := m.Store.EnsureCore(); err != nil && !errors.Is(err, fs.ErrPermission) {
		return err
	}
	if ix.Behind() {
		return nil
	}
	return m.tidyCore(ctx, "Drop closed and sensitive lessons from", func(core string) string {
		return withoutHidden(core, ix)
	})
}

// dropFromCore takes the entries of lessons that have just been removed out of MEMORY.md.
func (m *Memory) dropFromCore(ctx context.Context, removed []Written) error {
	names := lesson.NewResolver()
	for _, w := range removed {
		names.Add(w.ID, "")
	}
	isRemoved := func(ref string) bool {
		_, err := m.Find(ctx, ref, View{})
		return len(names.Resolve(ref)) > 0 && errors.Is(err, ErrNotFound)
	}
	return m.tidyCore(ctx, "Drop removed lessons from", func(core string) string {
		return privacy.WithoutIndexLines(core, isRemoved)
	})
}

// tidyCore commits a change of MEMORY.md, if it is one and the store is free.
func (m *Memory) tidyCore(ctx context.Context, verb string, change func(core string) string) error {
	data, err := m.Store.ReadFile(store.CorePath)
	if err != nil || change(string(data)) == string(data) {
		return nil
	}
	// This is a step of Update, and so cannot call it.
	err = m.Store.Update(store.WithoutWaiting(ctx), verb, func(tx *store.Tx) error {
		tx.SetAction(store.ActionTidy)
		m.writes = append(m.writes, tx.ID())
		data, err := tx.Read(store.CorePath)
		if err != nil {
			return err
		}
		return tx.Write(store.CorePath, []byte(change(string(data))))
	})
	if errors.Is(err, store.ErrBusy) || errors.Is(err, fs.ErrPermission) || isHeld(err) {
		return nil
	}
	return err
}

// withoutHidden returns a core without its entries and instincts for closed or sensitive lessons.
// An instinct also goes if its lesson is gone; an entry may then be for one that has yet to be written.
func withoutHidden(core string, ix *index.Index) string {
	now := time.Now()
	isShown := func(id string) bool {
		e, exists := ix.Get(id)
		// A lesson that is not valid yet will need its line.
		return !exists || !e.Sensitive && (e.CurrentAt(now) || e.HoldsOnTrunk || e.ValidAt.After(now))
	}
	noneShown := func(ref string) bool { return !slices.ContainsFunc(ix.Resolve(ref), isShown) }
	core = privacy.WithoutIndexLines(core, func(ref string) bool { return len(ix.Resolve(ref)) > 0 && noneShown(ref) })
	return ChangeInstincts(core, noneShown, nil)
}

// The comments around the generated block of the core:
//
//	<!-- TOP-INSTINCTS:BEGIN remark -->
//	1. (0.85) trigger → action [id](id.md)
//	<!-- TOP-INSTINCTS:END -->
//
// Its numbered lines with a link are generated. Any others are kept.
const (
	InstinctsBegin = "<!-- TOP-INSTINCTS:BEGIN"
	InstinctsEnd   = "<!-- TOP-INSTINCTS:END -->"
)

// InstinctBlock returns the lines of the two comments. An unclosed one is ordinary text.
func InstinctBlock(lines []string) (begin, end int, found bool) {
	begin = -1
	for i, line := range lines {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, InstinctsBegin):
			begin = i
		case line == InstinctsEnd && begin >= 0:
			return begin, i, true
		}
	}
	return 0, 0, false
}

// HasInstincts reports whether a core has the block.
func HasInstincts(core string) bool {
	_, _, found := InstinctBlock(strings.Split(core, "\n"))
	return found
}

// ChangeInstincts returns a core without the generated lines whose lesson drop picks, and with
// more lines at the end of the block. A core without the block stays as it is.
func ChangeInstincts(core string, drop func(id string) bool, more []string) string {
	lines := strings.Split(core, "\n")
	begin, end, found := InstinctBlock(lines)
	if !found {
		return core
	}
	kept := slices.DeleteFunc(slices.Clone(lines[begin:end]), func(line string) bool {
		id, generated := instinctTarget(line)
		return generated && drop(id)
	})
	return strings.Join(slices.Concat(lines[:begin], kept, more, lines[end:]), "\n")
}

// WithoutInstincts takes the block out of a core, but for the lines that a person put in it.
func WithoutInstincts(core string) string {
	lines := strings.Split(core, "\n")
	begin, end, found := InstinctBlock(lines)
	if !found {
		return core
	}
	kept := slices.DeleteFunc(slices.Clone(lines[begin+1:end]), func(line string) bool {
		_, generated := instinctTarget(line)
		isHeading := strings.HasPrefix(line, "#") && strings.HasPrefix(strings.TrimLeft(line, "#"), " ")
		return generated || isHeading || strings.TrimSpace(line) == ""
	})
	return strings.Join(slices.Concat(lines[:begin], kept, lines[end+1:]), "\n")
}

// instinctTarget returns the lesson that a generated line names.
func instinctTarget(line string) (string, bool) {
	number, _, _ := strings.Cut(line, ". ")
	links := lesson.Links(strings.ReplaceAll(line, "`", ""))
	if number == "" || strings.Trim(number, "0123456789") != "" || len(links) == 0 {
		return "", false
	}
	return strings.TrimSuffix(links[len(links)-1].Target, ".md"), true
}
