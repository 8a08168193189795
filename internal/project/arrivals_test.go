package project

import (
	"fmt"
	"testing"
)

func TestArrivals(t *testing.T) {
	p := projectAfter(t, `
		mkdir notes
		commit notes/first.md a.go b.go
		commit notes/old.md a.go
		commit notes/1.md notes/2.md notes/3.md notes/4.md b.go
		git mv notes/old.md notes/fix.md; commit b.go
		commit notes/alone.md`)
	got, err := p.Arrivals(t.Context(), []string{
		"notes/first.md", "notes/fix.md", "notes/1.md", "notes/2.md", "notes/3.md", "notes/4.md", "notes/alone.md", "notes/untracked.md",
	})
	if err != nil || fmt.Sprint(got) != "map[notes/fix.md:{[a.go] [notes/old.md]}]" {
		t.Errorf("got %v, %v", got, err)
	}
}
