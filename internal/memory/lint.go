package memory

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"gitmem/internal/glob"
	"gitmem/internal/index/words"
	"gitmem/internal/lesson"
	"gitmem/internal/textutil"
	"gitmem/templates"
)

// An Advice names something that would keep a lesson from working well. It
// never stops a write.
type Advice struct {
	Text string
	// Once is set for advice that a writer may rightly pass over. It stays the same for as
	// long as an edit of the lesson gives no reason to say it again.
	Once string
}

// Lint checks a lesson that has just been given a new text. It is the one place for advice to a
// writer: [Memory.Update] calls it, and so does the hook after an agent has written a file.
func (lib *Library) Lint(ctx context.Context, id string, data []byte) (advice []Advice, err error) {
	settings := &lib.Rules().Settings
	messages, limits := templates.MessagesFor(settings), settings.Lesson
	advise := func(message string, namesAndValues ...any) {
		advice = append(advice, Advice{Text: messages.Text(message, append(namesAndValues, "id", id)...)})
	}
	exempt := slices.ContainsFunc(limits.SizeExempt, func(pattern string) bool {
		return glob.Match(pattern, id) || glob.Match(pattern, id+".md")
	})
	if settings.Guard.Sizes && limits.MaxSize > 0 && len(data) > limits.MaxSize && !exempt {
		advise("size.lesson", "size", len(data), "limit", limits.MaxSize)
	}
	if !settings.Guard.Lint {
		return advice, nil
	}
	l, err := lesson.Parse(id, data)
	if err != nil {
		return advice, err
	}
	if size := utf8.RuneCountInString(l.Description); size == 0 || l.Trigger == "" && !hasOwnDescription(l, data) {
		advise("lint.no_description")
	} else if limits.MaxDescription > 0 && size > limits.MaxDescription {
		advise("lint.long_description", "size", size, "limit", limits.MaxDescription)
	}
	for i := range l.Warnings {
		advise("lint.problem", "problem", &l.Warnings[i])
	}
	header := lesson.ReadHeader(data)
	for _, key := range []string{"description", "when", "paths", "commands", "private", "sensitive", "supersedes"} {
		if written := header.Misspelt(key); written != "" && !header.Has(key) {
			text := messages.Text("lint.misspelt_key", "id", id, "written", written, "key", key)
			advice = append(advice, Advice{Text: text, Once: text})
		}
	}
	for _, pattern := range l.Paths {
		if err := glob.CheckListed(pattern); err != nil {
			advise("lint.bad_path", "problem", pattern+": "+err.Error())
		}
	}
	for _, ref := range l.Supersedes {
		if _, err := lib.Find(ctx, ref, View{}); errors.Is(err, ErrNotFound) {
			advise("lint.unknown_lesson", "other", ref)
		}
	}
	twin, disagree, twinErr := lib.twinOf(ctx, l)
	if twin != "" {
		message := "lint.duplicate"
		if disagree {
			message = "lint.contradiction"
		}
		text := messages.Text(message, "id", id, "other", twin)
		if other, err := lib.Find(ctx, twin, View{}); err == nil && !l.Private && (other.Private || !lib.Owns(other)) {
			text += " " + messages.Text("lint.private_twin", "id", id, "other", twin)
		}
		advice = append(advice, Advice{Text: text, Once: message + " " + id})
	}
	if lesson.Closed(l.Status) {
		return advice, twinErr
	}
	checked, err := lib.CheckText(ctx, id, data)
	for _, text := range checked.Advice() {
		advice = append(advice, Advice{Text: text, Once: text + strings.Join(l.When, "\n")})
	}
	return advice, errors.Join(twinErr, err)
}

// hasOwnDescription is false if the description had to be taken from the body.
func hasOwnDescription(l *lesson.Lesson, data []byte) bool {
	header := strings.TrimSuffix(strings.TrimSpace(textutil.Readable(data)), strings.TrimSpace(l.Body))
	for line := range strings.Lines(strings.ToLower(header)) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		hasValue := strings.Trim(value, ` "'`) != "" || !strings.Contains(l.Body, l.Description)
		if (key == "description" || key == "title") && hasValue {
			return true
		}
	}
	return false
}

// twinOf returns the key of the current lesson that a new text contradicts, or else of one that it
// nearly duplicates, or "".
func (lib *Library) twinOf(ctx context.Context, l *lesson.Lesson) (twin string, disagree bool, err error) {
	if lesson.Closed(l.Status) {
		return "", false, nil
	}
	const maxQuery = 2000 // bytes; a longer query is slow, and finds the same
	text := l.Description + "\n" + l.Body
	query := Query{Filter: Filter{Unasked: true}, Text: text[:min(len(text), maxQuery)], Limit: 5}
	items, err := lib.Search(ctx, query)
	cache := words.Cache{}
	own, onSubject := ProfileOf(l, cache), 1
	var keys []string
	var others []Profile
	for _, item := range items {
		// The lesson itself, in either store, or the personal one that it hides.
		if item.ID == l.ID {
			continue
		}
		if d, err := lib.Load(item); err == nil {
			other := ProfileOf(d.Lesson, cache)
			keys, others = append(keys, item.Key()), append(others, other)
			if slices.Equal(other.Subject, own.Subject) {
				onSubject++
			}
		}
	}
	for i, other := range others {
		switch r := own.Relate(other, onSubject >= LeastSeries); {
		case r.Disagree:
			return keys[i], true, err
		case r.Reason != "" && twin == "":
			twin = keys[i]
		}
	}
	return twin, false, err
}
