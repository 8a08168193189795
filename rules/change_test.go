package rules

import (
	"slices"
	"testing"
)

func TestChanges(t *testing.T) {
	const log = `edit "src" except "*.test.js" adding /console\.log/`
	for _, c := range []struct {
		on     string
		change Change
		want   bool
	}{
		{`edit "db"`, Change{Path: "db/1", Kind: Create}, true},
		{`edit "db"`, Change{Path: "db/1", Kind: Delete}, true},
		{`modify "db"`, Change{Path: "db/1", Kind: Create}, false},
		{`modify "db"`, Change{Path: "db/1", Kind: Edit}, true},
		{`modify "db"`, Change{Path: "db/1", Kind: Modify, Restores: true}, false},
		{`edit "db"`, Change{Path: "db/1", Kind: Modify, Restores: true}, true},
		{`create "db"`, Change{Path: "db/1", Kind: Modify}, false},
		{`delete "db"`, Change{Path: "db/1", Kind: Delete}, true},
		{log, Change{Path: "src/a.js", Removed: "run()", Added: "console.log(run())"}, true},
		{log, Change{Path: "src/a.js", Removed: "run(); console.log(1)", Added: "walk(); console.log(1)"}, false},
		{log, Change{Path: "src/a.js", Removed: "console.log(1)", Added: "console.log(1)\nconsole.log(1)"}, true},
		{log, Change{Path: "src/a.js", Removed: "console.log(1)"}, false},
		{log, Change{Path: "src/a.js"}, false},
		{log, Change{Path: "src/a.test.js", Added: "console.log(1)"}, false},
		{`edit "a" adding /^\s*debugger$/`, Change{Path: "a", Added: "x\r\n  debugger\r\ny"}, true},
		{`edit "a" adding /^\s*debugger$/`, Change{Path: "a", Removed: "debugger", Added: "{\n  debugger\n}"}, false},
		{`edit "a" adding /^\bя$/`, Change{Path: "a", Added: "x\nя\ny"}, true},
		{`edit "a" adding /go 1\.\d+/`, Change{Path: "a", Removed: "go 1.25", Added: "go 1.26"}, true},
		{`edit "a" removing "defer unlock"`, Change{Path: "a", Kind: Delete, Removed: "defer  Unlock()"}, true},
		{`edit "a" removing "await" adding "then"`, Change{Path: "a", Removed: "await x", Added: "x.then()"}, true},
		{`edit "a" removing "await" adding "then"`, Change{Path: "a", Removed: "x", Added: "x.then()"}, false},
	} {
		set := mustCompile(t, `rule "r" { on `+c.on+` deny "x" }`)
		if got := len(set.Match(AboutChange(c.change))) > 0; got != c.want {
			t.Errorf("on %s with %+v: fired = %v", c.on, c.change, got)
		}
	}
}

func TestTools(t *testing.T) {
	set := mustCompile(t, `rule "r" { on tool "WebFetch", "mcp__db__*", "merge_pull_request" except "mcp__db__list*" deny "x" }`)
	for tool, want := range map[string]bool{
		"WebFetch": true, "webfetch": true, "mcp__db__query": true, "mcp__github__merge_pull_request": true, "mcp_github_merge_pull_request": true,
		"WebFetcher": false, "mcp__db__list_tables": false, "mcp__github__auto_merge_pull_request": false, "mcp__dbx__query": false,
	} {
		if got := len(set.Match(About(Tool, tool))) > 0; got != want {
			t.Errorf("%s: fired = %v", tool, got)
		}
	}
}

func TestKeywordsCanBeBareValues(t *testing.T) {
	if got := mustCompile(t, "set catalog.topics = adding, removing").Settings.Catalog.Topics; !slices.Equal(got, []string{"adding", "removing"}) {
		t.Errorf("the topics are %q", got)
	}
}
