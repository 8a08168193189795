package recall

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/search"
	"gitmem/internal/textutil"
)

// evalDepth is how many results of a search count as finding a lesson.
const evalDepth = 5

// A Case is one prompt and the lessons that should answer it.
type Case struct {
	Line     int      `json:"line"`
	Prompt   string   `json:"q"`
	Kind     string   `json:"kind,omitempty"`
	Relevant []string `json:"relevant"` // ids, stems or names; empty if nothing should be shown
}

// ParseCases reads JSON Lines, one case a line. Other keys and empty lines are passed over.
//
//	{"q": "add a column to users", "relevant": ["append-only-migrations"], "kind": "task"}
//	{"q": "thanks", "relevant": []}
func ParseCases(name string, data []byte) ([]Case, error) {
	data = []byte(textutil.FromBytes(data))
	var cases []Case
	for i, line := range bytes.Split(data, []byte("\n")) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		c, err := parseCase(line)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, i+1, err)
		}
		c.Line = i + 1
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("%s: the file has no prompts", name)
	}
	return cases, nil
}

func parseCase(line []byte) (Case, error) {
	var c Case
	err := json.Unmarshal(line, &c)
	var mismatch *json.UnmarshalTypeError
	switch {
	case errors.As(err, &mismatch) && mismatch.Field == "relevant":
		return c, errors.New(`"relevant" must be a list of lesson ids`)
	case mismatch != nil && mismatch.Field != "":
		return c, fmt.Errorf("%q cannot be a JSON %s", mismatch.Field, mismatch.Value)
	case mismatch != nil:
		return c, errors.New(`each line must be an object such as {"q": "a prompt", "relevant": ["an-id"]}`)
	case err != nil:
		return c, fmt.Errorf("the line is not valid JSON: %w", err)
	case strings.TrimSpace(c.Prompt) == "":
		return c, errors.New(`"q", the prompt, is missing`)
	case c.Relevant == nil:
		return c, errors.New(`"relevant" is missing; write [] if nothing should be shown`)
	}
	return c, nil
}

// A Share is a count out of a total.
type Share struct{ Count, Of int }

func (s *Share) add(ok bool) {
	s.Of++
	if ok {
		s.Count++
	}
}

func (s Share) String() string {
	if s.Of == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2f (%d of %d)", float64(s.Count)/float64(s.Of), s.Count, s.Of)
}

// MarshalJSON gives the fraction, or null when there was nothing to count.
func (s Share) MarshalJSON() ([]byte, error) {
	if s.Of == 0 {
		return []byte("null"), nil
	}
	return json.Marshal(float64(s.Count) / float64(s.Of))
}

// A Score is the outcome of [Evaluate].
type Score struct {
	Prompts   int    `json:"prompts"`
	Served    Share  `json:"served"`    // prompts with a relevant lesson for which one was shown
	Quiet     Share  `json:"quiet"`     // prompts with none for which nothing was shown
	Precision Share  `json:"precision"` // shown lessons that were relevant
	Hit       Share  `json:"hit@5"`     // prompts with a relevant lesson among a search's results
	Misses    []Miss `json:"misses"`
	// Unknown lists labels that name no lesson. Their prompts still count, so
	// that a lost lesson lowers the figures.
	Unknown []Label `json:"unknown"`
}

// A Miss is a prompt that was not served, or not left alone.
type Miss struct {
	Case
	Shown []string `json:"shown"`
	Rank  int      `json:"rank,omitempty"` // of the first relevant lesson in a search's results
}

// A Label is one entry of a case's relevant list.
type Label struct {
	Line   int    `json:"line"`
	Lesson string `json:"lesson"`
}

// Evaluate scores the prompt hook and search on prompts, typed in dir, whose right answers are known.
func Evaluate(ctx context.Context, lib *memory.Library, dir string, cases []Case) (*Score, error) {
	items, err := lib.List(ctx, memory.Filter{All: true})
	if err != nil {
		return nil, err
	}
	names := lesson.NewResolver()
	for _, item := range items {
		names.Add(item.ID, item.Name)
	}
	s := &Score{Prompts: len(cases), Misses: []Miss{}, Unknown: []Label{}}
	for _, c := range cases {
		var wanted []string
		for _, ref := range c.Relevant {
			wanted = append(wanted, names.Resolve(ref)...)
			if len(names.Resolve(ref)) == 0 {
				s.Unknown = append(s.Unknown, Label{c.Line, ref})
			}
		}
		if err := s.add(ctx, lib, dir, c, wanted); err != nil {
			return nil, fmt.Errorf("the prompt on line %d: %w", c.Line, err)
		}
	}
	return s, nil
}

// add scores one case, whose relevant lessons have these ids.
func (s *Score) add(ctx context.Context, lib *memory.Library, dir string, c Case, wanted []string) error {
	outcome, err := Preview(ctx, lib, Event{Moment: AtPrompt, Dir: dir, Prompt: c.Prompt})
	if err != nil {
		return err
	}
	miss := Miss{Case: c, Shown: []string{}}
	for _, shown := range outcome.Recalled() {
		miss.Shown = append(miss.Shown, shown.ID)
		s.Precision.add(slices.Contains(wanted, shown.ID))
	}
	ok := len(miss.Shown) == 0
	if len(c.Relevant) == 0 {
		s.Quiet.add(ok)
	} else {
		found, err := search.Lessons(ctx, lib, memory.Query{Text: c.Prompt, Limit: evalDepth})
		if err != nil {
			return err
		}
		ok = slices.ContainsFunc(miss.Shown, func(id string) bool { return slices.Contains(wanted, id) })
		miss.Rank = 1 + slices.IndexFunc(found, func(item memory.Item) bool { return slices.Contains(wanted, item.ID) })
		s.Served.add(ok)
		s.Hit.add(miss.Rank > 0)
	}
	if !ok {
		s.Misses = append(s.Misses, miss)
	}
	return nil
}
