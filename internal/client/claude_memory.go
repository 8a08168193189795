package client

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"gitmem/internal/client/jsonedit"
	"gitmem/internal/project"
)

// claudeSettings lists the settings that Claude Code applies in p, the one that wins first.
func claudeSettings(p *project.Project) []*jsonedit.Doc {
	all := []*jsonedit.Doc{jsonedit.Read(p.Root, claudeLocalFile)}
	if main := p.MainRoot(); main != p.Root {
		all = append(all, jsonedit.Read(main, claudeLocalFile))
	}
	all = append(all, jsonedit.Read(p.Root, claudeSharedFile))
	if dir := claudeHome.path(); dir != "" {
		all = append(all, jsonedit.Read(dir, "settings.json"))
	}
	return all
}

// claudeMemoryDir returns the folder in which Claude Code keeps p's auto-memory.
func claudeMemoryDir(p *project.Project) (dir string, chosen bool) {
	for _, s := range claudeSettings(p) {
		dir := s.Text(claudeMemoryKey)
		if rest, ok := strings.CutPrefix(dir, "~/"); ok {
			dir = HomeFolder("", rest)
		}
		if filepath.IsAbs(dir) { // Claude Code ignores a relative path
			return filepath.Clean(dir), true
		}
	}
	return claudeDefaultMemoryDir(p), false
}

// longestSlug is where Claude Code cuts a project's name and adds a hash.
const longestSlug = 200

func claudeDefaultMemoryDir(p *project.Project) string {
	projects := filepath.Join(claudeHome.path(), "projects")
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

// claudeMemoryOffBy names what turns the auto-memory off in a session started in dir.
func claudeMemoryOffBy(p *project.Project, dir string) string {
	const variable = "CLAUDE_CODE_DISABLE_AUTO_MEMORY"
	all := claudeSettings(p)
	// A hook inherits the "env" setting, but doctor has to read it.
	off := strings.ToLower(cmp.Or(os.Getenv(variable), strings.Trim(firstSetting(all, "env", variable), `"`)))
	switch {
	case among(off, "1 true yes on"):
		return variable
	case among(off, "0 false no off"): // this overrules the next two
	case os.Getenv("CLAUDE_CODE_REMOTE") == "true":
		return "CLAUDE_CODE_REMOTE"
	case firstSetting(all, "autoMemoryEnabled") == "false":
		return "autoMemoryEnabled"
	}
	if rel, inside := p.Rel(dir); inside && rel != "." && rel != "" && !subfoldersLoadLocal(p.Root) {
		return "a start in a subfolder"
	}
	return ""
}
