package claude

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"gitmem/internal/client/settings"
	"gitmem/internal/project"
)

const memoryKey = "autoMemoryDirectory"

// scopes lists the settings that Claude Code applies in p, the one that wins first.
func scopes(p *project.Project) []settings.JSON {
	all := []settings.JSON{settings.Peek(p.Root, localFile), settings.Peek(p.MainRoot(), localFile), settings.Peek(p.Root, sharedFile)}
	if dir := home(); dir != "" {
		all = append(all, settings.Peek(dir, "settings.json"))
	}
	return all
}

// autoMemoryDir returns the folder in which Claude Code keeps p's auto-memory.
func autoMemoryDir(p *project.Project) (dir string, chosen bool) {
	for _, s := range scopes(p) {
		dir := s.Text(memoryKey)
		if rest, ok := strings.CutPrefix(dir, "~/"); ok {
			home, _ := os.UserHomeDir()
			dir = filepath.Join(home, rest)
		}
		if filepath.IsAbs(dir) { // Claude Code ignores a relative path
			return filepath.Clean(dir), true
		}
	}
	return defaultMemoryDir(p), false
}

// longestSlug is where Claude Code cuts a project's name and adds a hash.
const longestSlug = 200

func defaultMemoryDir(p *project.Project) string {
	projects := filepath.Join(home(), "projects")
	// The worktrees of a bare clone have no main checkout to be named after.
	for _, root := range []string{p.MainRoot(), p.CommonDir} {
		pattern := slug(root)
		if len(pattern) > longestSlug {
			pattern = pattern[:longestSlug] + "-*"
		}
		if found, _ := fs.Glob(os.DirFS(projects), pattern+"/memory"); len(found) == 1 {
			return filepath.Join(projects, found[0])
		}
	}
	return filepath.Join(projects, slug(p.MainRoot()), "memory")
}

// slug names a path as Claude Code does: a hyphen for each UTF-16 unit that is
// not an ASCII letter or digit.
func slug(path string) string {
	var name []byte
	for _, u := range utf16.Encode([]rune(path)) {
		if isLetter := 'a' <= u|0x20 && u|0x20 <= 'z'; !isLetter && (u < '0' || u > '9') {
			u = '-'
		}
		name = append(name, byte(u))
	}
	return string(name)
}

func redirectMemory(s settings.JSON, lessons string) error {
	current := s.Text(memoryKey)
	if current == lessons {
		return nil
	}
	if current != s.Undo.Lessons {
		delete(s.Undo.Replaced, memoryKey) // the user has chosen another folder since: remember that one
	}
	s.Undo.Lessons = lessons
	return s.Replace(lessons, memoryKey)
}

func memoryOffBy(p *project.Project, dir string) string {
	const variable = "CLAUDE_CODE_DISABLE_AUTO_MEMORY"
	all := scopes(p)
	// A hook inherits the "env" setting, but doctor has to read it.
	off := strings.ToLower(cmp.Or(os.Getenv(variable), strings.Trim(settings.First(all, "env", variable), `"`)))
	switch {
	case slices.Contains([]string{"1", "true", "yes", "on"}, off):
		return variable
	case slices.Contains([]string{"0", "false", "no", "off"}, off): // this overrules the next two
	case os.Getenv("CLAUDE_CODE_REMOTE") == "true":
		return "CLAUDE_CODE_REMOTE"
	case settings.First(all, "autoMemoryEnabled") == "false":
		return "autoMemoryEnabled"
	}
	if rel, inside := p.Rel(dir); inside && rel != "." && rel != "" && !subfoldersLoadLocal(p.Root) {
		return "a start in a subfolder"
	}
	return ""
}
