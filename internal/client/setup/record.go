package setup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/local"
	"gitmem/internal/textutil"
)

const recordVersion = 1

// A record is the JSON file, in the project's common git directory, that says
// what init set up and what that displaced. Uninstall reads it to put things
// back and then deletes it, which is what stops Restore. It holds no copy of a
// settings file, since those can contain keys.
type record struct {
	Version int      `json:"version"`
	Clients []string `json:"clients"`
	// Checkouts is keyed by worktree name, "" for the main one, so that it
	// stays true when the project is moved.
	Checkouts map[string]*footprint `json:"checkouts"`

	dir string // where it is kept
}

// A footprint is what gitmem did in one checkout. Paths are relative to it.
type footprint struct {
	Files   map[string]*undo `json:"files"`
	Store   string           `json:"store,omitempty"`   // that the settings were written for
	Folders []string         `json:"folders,omitempty"` // those it made
	Plugins []string         `json:"plugins,omitempty"` // the clients that had gitmem's plugin then
	// Restored is when [Restore] last put back a settings file.
	Restored time.Time `json:"restored,omitzero"`
	Tracked  []string  `json:"tracked,omitempty"` // files that Restore leaves alone
}

// An undo holds what cannot be told from a changed file itself. Settings are
// named by their path, joined with "/", and kept as their JSON text.
type undo struct {
	Created  bool              `json:"created,omitempty"`
	Blank    *string           `json:"blank,omitempty"`    // a file that held only white space
	Empty    map[string]string `json:"empty,omitempty"`    // objects and lists that were there but empty
	Replaced map[string]string `json:"replaced,omitempty"` // earlier values; "" where there was none
	Lessons  string            `json:"lessons,omitempty"`  // the memory folder as written
	Engine   *swap             `json:"engine,omitempty"`
	Digest   string            `json:"digest,omitempty"` // of a whole file as written
}

// A swap is a file's hooks object before and after another tool's hooks were taken out of it.
type swap struct {
	Before string `json:"before"`
	After  string `json:"after"`
}

// setKey adds to a map that JSON may have left nil.
func setKey[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}

// readRecord returns a record with no clients if gitmem is not set up.
func readRecord(dir string) (*record, error) {
	r := &record{Version: recordVersion, dir: dir}
	path := local.Dir(dir).Path(local.Setup)
	data, err := fsutil.ReadTracked(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if json.Unmarshal(data, r) != nil {
		// Without a record gitmem's entries are still known by their text.
		r = &record{Version: recordVersion, dir: dir}
	}
	if r.Version > recordVersion {
		return nil, fmt.Errorf("%s was written by a newer gitmem: upgrade this one", path)
	}
	return r, nil
}

// lockRecord reads the record for a change. Other commands wait until unlock is called.
func lockRecord(ctx context.Context, dir string) (r *record, unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if unlock, err = local.Dir(dir).Lock(ctx, local.SetupLock); err != nil {
		return nil, nil, err
	}
	if r, err = readRecord(dir); err != nil {
		unlock()
		return nil, nil, err
	}
	return r, unlock, nil
}

// footprint returns the entry of a checkout, adding it if need be.
func (r *record) footprint(name string) *footprint {
	if r.Checkouts[name] == nil {
		setKey(&r.Checkouts, name, &footprint{})
	}
	return r.Checkouts[name]
}

// save writes the record with what the plans are about to do. That comes before
// they are applied, so that a crash in between can still be undone.
func (r *record) save(plans ...*plan) error {
	for _, p := range plans {
		p.enterInFootprint()
	}
	return local.Dir(r.dir).Save(local.Setup, r)
}

// carryOut saves the record, hides the new files from git and then writes them.
func (r *record) carryOut(plans ...*plan) error {
	if err := errors.Join(r.save(plans...), writeExclude(r.dir, r.hidden())); err != nil {
		return err
	}
	return apply(plans...)
}

// takeBack applies plans that unregister gitmem, and then forgets the setup.
func (r *record) takeBack(plans ...*plan) error {
	if err := apply(plans...); err != nil {
		return err
	}
	return errors.Join(writeExclude(r.dir, nil), local.Dir(r.dir).Remove(local.Setup))
}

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
		for file, undo := range r.footprint(name).Files {
			if undo == nil || !undo.Created {
				continue
			}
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
