package search

import (
	"fmt"
	"testing"

	"gitmem/internal/index"
	"gitmem/internal/memory"
)

func TestMeaningRaisesAndVetoesHints(t *testing.T) {
	closeness := map[string]float64{"agreed": 0.4, "coincidence": 0.05, "nearly": 0.38, "weak": 0.3, "paraphrase": 0.6, "exact": 0.15}
	closenessOf := func(item memory.Item) (float64, bool) {
		c, known := closeness[item.ID]
		return c, known
	}
	items := []memory.Item{
		{ID: "exact", Match: index.Match{Strength: 1.6, Confident: true}},
		{ID: "agreed", Match: index.Match{Strength: 1.2, Doubtful: true}},
		{ID: "coincidence", Match: index.Match{Strength: 1.2, Doubtful: true}},
		{ID: "unread", Match: index.Match{Strength: 1.05, Doubtful: true}},
		{ID: "nearly", Match: index.Match{Strength: 0.9}},
		{ID: "weak", Match: index.Match{Strength: 0.5}},
		{ID: "paraphrase"},
	}
	hints, vetoed := judge(items, closenessOf, hinted)
	got := ""
	for _, item := range hints {
		got += fmt.Sprintf("%s %t, ", item.ID, item.Confident)
	}
	if want := "agreed true, exact false, paraphrase false, nearly false, unread false, "; got != want {
		t.Errorf("hints: %s\nwant:  %s", got, want)
	}
	if len(vetoed) != 1 || vetoed[0].ID != "coincidence" {
		t.Errorf("vetoed %v", vetoed)
	}
}

func TestTypedFirst(t *testing.T) {
	if got := typedFirst("```\nerror 5\n```\nwhy is this?"); got != "why is this? ```\nerror 5\n```\n" {
		t.Errorf("got %q", got)
	}
}
