package glob

import "strings"

// FromFnmatch rewrites an fnmatch pattern, whose "*" also matches "/", as a
// doublestar pattern.
func FromFnmatch(pattern string) string {
	var out strings.Builder
	for i := 0; i < len(pattern); i++ {
		if pattern[i] != '*' {
			out.WriteByte(pattern[i])
			continue
		}
		before, after := pattern[:i], strings.TrimLeft(pattern[i:], "*")
		stars := len(pattern) - len(after) - i
		starts, ends := before == "" || before[i-1] == '/', after == "" || after[0] == '/'
		switch {
		case starts && ends && (stars > 1 || after == ""):
			out.WriteString("**")
		case ends && after != "":
			out.WriteString("*/**")
		case starts && strings.HasSuffix(out.String(), "**/"):
			out.WriteString("*")
		case starts:
			out.WriteString("**/*")
		default:
			out.WriteString("{*,*/**/*}")
		}
		i += stars - 1
	}
	return out.String()
}
