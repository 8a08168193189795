// Package eval scores recall on prompts whose right answers are known.
// Call Parse, then Run.
package eval

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gitmem/internal/textutil"
)

// Depth is how many results of a search count as finding a lesson.
const Depth = 5

// A Case is one prompt and the lessons that should answer it.
type Case struct {
	Line     int      `json:"line"`
	Prompt   string   `json:"q"`
	Kind     string   `json:"kind,omitempty"`
	Relevant []string `json:"relevant"` // ids, stems or names; empty if nothing should be shown
}

// Parse reads JSON Lines, one case a line. Other keys and empty lines are passed over.
//
//	{"q": "add a column to users", "relevant": ["append-only-migrations"], "kind": "task"}
//	{"q": "thanks", "relevant": []}
func Parse(name string, data []byte) ([]Case, error) {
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

// A Memory answers with lesson ids.
type Memory interface {
	// Recall returns what the prompt hook would show.
	Recall(prompt string) ([]string, error)
	// Search returns the first Depth results.
	Search(prompt string) ([]string, error)
	// Resolve returns every lesson that an id, stem or name may mean.
	Resolve(ref string) []string
}

// A Share is a count out of a total.
type Share struct{ Count, Of int }

func (s *Share) note(ok bool) {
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

// A Report is the outcome of a run.
type Report struct {
	Prompts   int    `json:"prompts"`
	Served    Share  `json:"served"`    // prompts with a relevant lesson for which one was shown
	Quiet     Share  `json:"quiet"`     // prompts with none for which nothing was shown
	Precision Share  `json:"precision"` // shown lessons that were relevant
	Hit       Share  `json:"hit@5"`     // prompts with a relevant lesson among Search's results
	Misses    []Miss `json:"misses"`
	// Unknown lists labels that name no lesson. Their prompts still count, so
	// that a lost lesson lowers the figures.
	Unknown []Label `json:"unknown"`
}

// A Miss is a prompt that was not served, or not left alone.
type Miss struct {
	Case
	Shown []string `json:"shown"`
	Rank  int      `json:"rank,omitempty"` // of the first relevant lesson in Search's results
}

// A Label is one entry of a case's relevant list.
type Label struct {
	Line   int    `json:"line"`
	Lesson string `json:"lesson"`
}

// Run puts each prompt to m.
func Run(cases []Case, m Memory) (*Report, error) {
	r := &Report{Prompts: len(cases), Misses: []Miss{}, Unknown: []Label{}}
	for _, c := range cases {
		if err := r.add(c, m); err != nil {
			return nil, fmt.Errorf("the prompt on line %d: %w", c.Line, err)
		}
	}
	return r, nil
}

func (r *Report) add(c Case, m Memory) error {
	var wanted []string
	for _, ref := range c.Relevant {
		ids := m.Resolve(ref)
		wanted = append(wanted, ids...)
		if len(ids) == 0 {
			r.Unknown = append(r.Unknown, Label{c.Line, ref})
		}
	}
	relevant := func(id string) bool { return slices.Contains(wanted, id) }
	shown, err := m.Recall(c.Prompt)
	if err != nil {
		return err
	}
	for _, id := range shown {
		r.Precision.note(relevant(id))
	}
	miss := Miss{Case: c, Shown: append([]string{}, shown...)}
	ok := len(shown) == 0
	if len(c.Relevant) == 0 {
		r.Quiet.note(ok)
	} else {
		found, err := m.Search(c.Prompt)
		if err != nil {
			return err
		}
		ok, miss.Rank = slices.ContainsFunc(shown, relevant), 1+slices.IndexFunc(found, relevant)
		r.Served.note(ok)
		r.Hit.note(miss.Rank > 0)
	}
	if !ok {
		r.Misses = append(r.Misses, miss)
	}
	return nil
}
