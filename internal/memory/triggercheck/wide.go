package triggercheck

import (
	"maps"
	"slices"

	"gitmem/internal/local"
	"gitmem/internal/project"
	"gitmem/rules"
)

// A line is too wide if it fires on more than one in wideShare of the commits or commands. Fewer than
// minJudged of those, or than minFired firings, prove nothing.
const wideShare, minJudged, minFired = 10, 20, 5

func tooWide(fired, of int) bool { return of >= minJudged && fired >= minFired && fired*wideShare > of }

// Wide is the lines about edits that are too wide in one project, for hooks to look up.
// It goes by a line's text, so a line that has been narrowed is no longer among them.
type Wide struct {
	Digests []string `json:"digests"`
}

func wideCache(p *project.Project) local.Cache { return local.WideTriggers.For(p.CommonDir) }

// ReadWide returns what the checks so far have found, and the state at which all lessons were last checked.
func ReadWide(d local.Dir, p *project.Project) (wide Wide, state string) {
	return local.Last[Wide](d, wideCache(p))
}

// Has reports whether a lesson's trigger is too wide.
func (w Wide) Has(t *rules.Trigger) bool {
	_, found := slices.BinarySearch(w.Digests, digest(t))
	return found && t.Key() == rules.WhenKey
}

func digest(t *rules.Trigger) string { return local.Digest(t.String()) }

// UpdateWide records the verdicts of a check of some lessons.
func UpdateWide(d local.Dir, p *project.Project, results []Result) {
	before, state := ReadWide(d, p)
	if after := before.with(results); !slices.Equal(before.Digests, after.Digests) {
		d.Keep(wideCache(p), state, after)
	}
}

// ReplaceWide records the verdicts of a check of all lessons, made at some state of the memory.
func ReplaceWide(d local.Dir, p *project.Project, state string, results []Result) {
	d.Keep(wideCache(p), state, Wide{}.with(results))
}

func (w Wide) with(results []Result) Wide {
	verdicts := map[string]bool{}
	for _, digest := range w.Digests {
		verdicts[digest] = true
	}
	for _, r := range results {
		maps.Copy(verdicts, r.wide)
	}
	var digests []string
	for digest, wide := range verdicts {
		if wide {
			digests = append(digests, digest)
		}
	}
	slices.Sort(digests)
	return Wide{digests}
}
