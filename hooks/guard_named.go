package hooks

import (
	"slices"
	"strings"

	"gitmem/internal/textutil"
	"gitmem/rules"
)

// guardRulesLessons pauses a call once if it would delete or close a lesson that a rule names.
// `gitmem rm` is left out, since it refuses that by itself.
func guardRulesLessons(e *event) error {
	ids, err := e.harmed(removes, "retire", "archive", "purge")
	slices.Sort(ids)
	var warnings, keys []string
	for _, id := range textutil.Unique(ids) {
		key := "named:" + id
		if e.seen.Paused[key] && !e.pauseIsUnread(key) {
			continue
		}
		if found := e.memory.NamedByRules(e.ctx, id); len(found) > 0 {
			warnings, keys = append(warnings, found...), append(keys, key)
		}
	}
	if len(keys) > 0 {
		e.refuse(rules.Pause, e.say.Text("named.paused", "warnings", strings.Join(warnings, " ")), keys...)
	}
	return err
}
