package setup

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/textutil"
)

const (
	excludeBegin = "# gitmem: begin\n"
	excludeEnd   = "# gitmem: end\n"
)

// hidden lists patterns for what git should not show: the link, and the files
// that exist only for this user's gitmem.
func (r *record) hidden() []string {
	patterns := []string{"/" + linkName}
	for _, c := range clientsNamed(r.Clients) {
		if c.Setup.Personal {
			patterns = append(patterns, "/"+c.Setup.HooksFile)
		}
	}
	for name := range r.Checkouts {
		for _, file := range r.footprint(name).created() {
			if dir, isSkill := strings.CutSuffix(file, "/SKILL.md"); isSkill {
				// Anywhere, since one client's skills folder is often a link to another's.
				patterns = append(patterns, "**/"+filepath.Base(dir)+"/SKILL.md")
			} else if !isForTeam(file) {
				patterns = append(patterns, "/"+file)
			}
		}
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}

// writeExclude makes gitmem's block in info/exclude list patterns; with none, it
// removes the block. The block comes first, so that the user's lines can
// overrule it and stay as they were to the last byte.
func writeExclude(gitDir string, patterns []string) error {
	path := filepath.Join(gitDir, "info", "exclude")
	data, err := fsutil.ReadTracked(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var text strings.Builder
	rest, marked := strings.CutPrefix(string(data), textutil.BOM)
	if marked {
		text.WriteString(textutil.BOM)
	}
	if len(patterns) > 0 {
		text.WriteString(excludeBegin + strings.Join(patterns, "\n") + "\n" + excludeEnd)
	}
	lines := slices.Collect(strings.Lines(rest))
	index := func(marker string) int {
		return slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line)+"\n" == marker })
	}
	if begin, end := index(excludeBegin), index(excludeEnd); begin >= 0 && end > begin {
		lines = slices.Delete(lines, begin, end+1)
	}
	text.WriteString(strings.Join(lines, ""))
	if text.String() == string(data) {
		return nil
	}
	return fsutil.Rewrite(path, []byte(text.String()))
}
