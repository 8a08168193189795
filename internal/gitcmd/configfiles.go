package gitcmd

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxIncludes is how deep git follows includes.
const maxIncludes = 10

// MayEnable reports whether git's config might turn a boolean key on, for
// repositories with these git directories. It starts no process. It ignores
// sections, precedence and the conditions of includes, so only false is certain.
func MayEnable(key string, gitDirs ...string) bool {
	key = strings.ToLower(key)
	if slices.ContainsFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "GIT_CONFIG_") && strings.Contains(strings.ToLower(variable), key)
	}) {
		return true
	}
	home := os.Getenv("HOME")
	if home == "" {
		home, _ = os.UserHomeDir()
	}
	files := []string{
		cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"),
		cmp.Or(os.Getenv("GIT_CONFIG_GLOBAL"), filepath.Join(home, ".gitconfig")),
		filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "config"),
	}
	for _, dir := range gitDirs {
		files = append(files, filepath.Join(dir, "config"), filepath.Join(dir, "config.worktree"))
	}
	scan := configScan{name: key[strings.LastIndex(key, ".")+1:], home: home, seen: map[string]bool{}}
	return slices.ContainsFunc(files, func(file string) bool { return scan.enables(file, 0) })
}

type configScan struct {
	name, home string
	seen       map[string]bool
}

func (s configScan) enables(file string, depth int) bool {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || s.seen[file] || depth > maxIncludes {
		return false
	}
	s.seen[file] = true
	data, _ := os.ReadFile(file)
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") { // a key may follow its section on one line
			_, line, _ = strings.Cut(line, "]")
		}
		name, value, _ := strings.Cut(line, "=")
		name, value = strings.ToLower(strings.TrimSpace(name)), plainValue(value)
		switch name {
		case s.name:
			if !slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(value)) {
				return true
			}
		case "path":
			if rest, ok := strings.CutPrefix(value, "~/"); ok {
				value = filepath.Join(s.home, rest)
			} else if !filepath.IsAbs(value) {
				value = filepath.Join(filepath.Dir(file), value)
			}
			if s.enables(value, depth+1) {
				return true
			}
		}
	}
	return false
}

// plainValue drops a value's quotes, or the comment after one without them.
func plainValue(value string) string {
	if quoted, ok := strings.CutPrefix(strings.TrimSpace(value), `"`); ok {
		value, _, _ = strings.Cut(quoted, `"`)
	} else if at := strings.IndexAny(value, "#;"); at >= 0 {
		value = value[:at]
	}
	return strings.TrimSpace(value)
}
