package glob

import "strings"

// Exclusion returns the pattern behind a leading "!". In a lesson's paths it
// takes files out of what the other patterns match, wherever it stands.
func Exclusion(pattern string) (string, bool) {
	return strings.CutPrefix(strings.TrimSpace(pattern), "!")
}

// CheckListed is Check for one of a lesson's paths, which may be an exclusion.
func CheckListed(pattern string) error {
	pattern, _ = Exclusion(pattern)
	return Check(pattern)
}

// Excludes reports whether an exclusion among patterns matches name.
func (c Case) Excludes(patterns []string, name string) bool {
	for _, pattern := range patterns {
		if excluded, ok := Exclusion(pattern); ok && c.Match(excluded, name) {
			return true
		}
	}
	return false
}

// Under rewrites a pattern that starts at dir as one that starts at the root.
// One that already starts with dir is taken to be written from the root.
func Under(dir, pattern string) string {
	if excluded, ok := Exclusion(pattern); ok {
		return "!" + Under(dir, excluded)
	}
	body, anchored := split(normalize(pattern))
	switch {
	case dir == "" || strings.HasPrefix(body+"/", dir+"/") && anchored:
		return pattern
	case anchored || body == "**":
		return dir + "/" + body
	}
	return dir + "/**/" + body
}
