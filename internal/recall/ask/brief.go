package ask

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"gitmem/internal/index"
	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/search"
	"gitmem/internal/shell"
	"gitmem/internal/textutil"
)

// DefaultTokens is the usual budget of a brief.
const DefaultTokens = 600

const (
	maxGotchas = 10
	// The lengths, in characters, that a brief's parts are cut to.
	topicChars, headlineChars, detailChars = 80, 240, 400
	// A part cut shorter than this says nothing.
	leastChars = 20
)

// ErrBudget means that a brief's budget cannot hold even one line.
var ErrBudget = errors.New("the budget is too small for a brief")

// A Briefing is a block of text to paste into a worker's prompt.
type Briefing struct {
	Topic   string        `json:"topic"`
	Text    string        `json:"text"`
	Tokens  int           `json:"tokens"`  // estimated on the high side
	Lessons []memory.Item `json:"lessons"` // those in the text; never nil
	Omitted int           `json:"omitted"` // matches that did not fit
}

// Brief sums up the current lessons on a topic within maxTokens, where zero
// means no limit. It never includes a sensitive lesson.
func Brief(ctx context.Context, m *memory.Memory, topic string, maxTokens int) (Briefing, error) {
	items, err := gotchas(ctx, m, topic)
	if err != nil {
		return Briefing{}, err
	}
	details := make([]string, len(items))
	for i, item := range items {
		d, err := m.Load(item)
		if err != nil {
			return Briefing{}, err
		}
		details[i] = gist(d)
	}
	return layOut(topic, items, details, maxTokens)
}

// gotchas returns the lessons for the files that a topic names, then those for
// its words.
func gotchas(ctx context.Context, m *memory.Memory, topic string) ([]memory.Item, error) {
	var paths []string
	for _, mentioned := range shell.MentionedPaths(topic) {
		if m.Project == nil || !filepath.IsAbs(mentioned) {
			paths = append(paths, path.Clean(mentioned))
		} else if rel, inside := m.Project.Rel(mentioned); inside {
			paths = append(paths, rel)
		}
	}
	unasked := memory.Filter{Unasked: true}
	byPath, err := m.Select(ctx, unasked, func(ix *index.Index) []index.Entry {
		return ix.ForPaths(paths, m.Rules().Case)
	})
	if err != nil {
		return nil, err
	}
	items, err := relevant(ctx, m, memory.Query{Filter: unasked, Text: topic, Limit: maxGotchas})
	return textutil.UniqueBy(slices.Concat(byPath[:min(len(byPath), maxGotchas/2)], items), memory.Item.Key), err
}

// relevant is a search without the lessons that share only a stray word. It asks
// less than the prompt hook does, since here someone has asked.
func relevant(ctx context.Context, m *memory.Memory, q memory.Query) ([]memory.Item, error) {
	q.Explain = true
	items, err := search.Lessons(ctx, m.Library, q)
	best := 0.0
	for _, item := range items {
		best = max(best, item.Score)
	}
	var kept []memory.Item
	for _, item := range items {
		fair := item.Why != nil && item.Score >= best/2 && (len(item.Why.Missing) == 0 || item.Strength >= 0.8)
		if item.Confident || item.ByMeaning || fair {
			item.Why = nil
			kept = append(kept, item)
		}
	}
	return kept, err
}

// gist is what a lesson says beyond its description: its action, else the start
// of its body without headings.
func gist(d *memory.Detail) string {
	var body strings.Builder
	for line := range strings.Lines(d.Body) {
		if body.Len() > 8*detailChars {
			break
		}
		isHeading := strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "##")
		if !isHeading && strings.TrimSpace(line) != d.Description {
			body.WriteString(line)
		}
	}
	return cmp.Or(d.Action, strings.TrimSpace(body.String()))
}

// layOut gives every lesson that fits a line, and what is left of the budget to
// their details, best lesson first.
func layOut(topic string, items []memory.Item, details []string, maxTokens int) (Briefing, error) {
	b := Briefing{Topic: topic, Lessons: []memory.Item{}}
	left := cmp.Or(maxTokens, 1<<20) * tokenParts
	// take spends budget on as much of text as fits, down to least characters.
	take := func(prefix, text, suffix string, chars, least int) string {
		for ; chars >= least; chars -= 10 {
			if line := prefix + recall.Inert(textutil.Shorten(text, chars)) + suffix + "\n"; cost(line) <= left {
				left -= cost(line)
				return line
			}
		}
		return ""
	}
	reserve := left / 2 // a long topic must not crowd out the answer
	left -= reserve
	lines := []string{take("## KNOWN GOTCHAS: ", topic, "", topicChars, 10)}
	left += reserve
	if len(items) == 0 {
		lines = append(lines, take("", "None recorded.", "", leastChars, leastChars))
	}
	for _, item := range items {
		least := headlineChars
		if len(b.Lessons) == 0 {
			least = leastChars
		}
		line := take("- ", item.Description, label(item), headlineChars, least)
		if line == "" {
			break
		}
		lines, b.Lessons = append(lines, line), append(b.Lessons, item)
	}
	if len(lines) < 2 || slices.Contains(lines, "") {
		return b, fmt.Errorf("%w: %d tokens", ErrBudget, maxTokens)
	}
	b.Omitted = len(items) - len(b.Lessons)
	if b.Omitted > 0 {
		lines = append(lines, take("", fmt.Sprintf("(%d more)", b.Omitted), "", leastChars, leastChars))
	}
	for i := range b.Lessons {
		if details[i] != "" {
			lines[1+i] += take("  > ", details[i], "", detailChars, 3*leastChars)
		}
	}
	b.Text = strings.Join(lines, "")
	b.Tokens = (cost(b.Text) + tokenParts - 1) / tokenParts
	return b, nil
}

// label names a lesson, and warns whoever pastes the brief or acts on it.
func label(item memory.Item) string {
	text := " [" + item.Key() + "]"
	if item.Private || item.Global {
		text += " (private)"
	}
	for _, doubt := range item.Doubts() {
		text += " (" + doubt + ")"
	}
	return recall.Inert(text)
}

// tokenParts is the number of cost units in a token.
const tokenParts = 6

// cost estimates tokens without a tokenizer, on the high side: three ASCII
// characters to a token, one and a half of other alphabets, and a token and a
// half for an ideograph or emoji.
func cost(text string) (parts int) {
	for _, r := range text {
		switch utf8.RuneLen(r) {
		case 1:
			parts += 2
		case 2:
			parts += 4
		default:
			parts += 9
		}
	}
	return parts
}
