package importer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tailscale/hujson"

	"gitmem/internal/lesson"
	"gitmem/internal/project"
)

const engineConfigName = "claude-memory.config.json"

// An engineConfig is claude-memory-engine's settings file: one JSON object, in
// which a key that starts with "_" is a comment.
type engineConfig struct {
	path   string
	file   string // its name in the report
	values map[string]json.RawMessage

	memoryDir                         string // empty if it is not on this machine
	coreFile, catalogFile, archiveDir string
}

func (r *reader) loadEngineConfig(path string) (*engineConfig, error) {
	c := &engineConfig{path: path, file: r.name(path)}
	data, err := readLimited(path, lesson.MaxSize)
	var text string
	if err == nil {
		text, err = lesson.Decode(data)
	}
	if err == nil {
		data, err = hujson.Standardize([]byte(text))
	}
	if err == nil && json.Unmarshal(data, &c.values) != nil {
		err = errors.New("not a JSON object")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %s", path, strings.TrimPrefix(causeOf(err), "hujson: "))
	}
	c.coreFile = cmp.Or(c.text("core_file"), "MEMORY.md")
	c.catalogFile = cmp.Or(c.text("catalog_file"), "CATALOG.md")
	c.archiveDir = cmp.Or(c.text("archive_dir_name"), "archive")

	// The path is absolute, so after a move the folder may be found beside the file.
	beside, root := filepath.Dir(path), filepath.Dir(path)
	if filepath.Base(beside) == ".claude" {
		root = filepath.Dir(beside)
	}
	named := cmp.Or(c.text("memory_dir"), "memory")
	if rest, ok := strings.CutPrefix(named, "~/"); ok {
		home, _ := os.UserHomeDir()
		named = filepath.Join(home, rest)
	} else if !filepath.IsAbs(named) {
		named = filepath.Join(root, named)
	}
	for _, dir := range [...]string{named, filepath.Join(beside, filepath.Base(named)), filepath.Join(root, filepath.Base(named))} {
		dir = project.RealPath(dir)
		if isDir(dir) {
			c.memoryDir = dir
			break
		}
	}
	return c, nil
}

func (c *engineConfig) text(key string) string {
	var s string
	_ = json.Unmarshal(c.values[key], &s) // a missing key, or one of another type, is empty
	return s
}

// readEngine reads a settings file and the lessons that it points to.
func (r *reader) readEngine(path string) (err error) {
	r.config, err = r.loadEngineConfig(path)
	if err != nil {
		return err
	}
	r.found(formatEngine)
	dir := r.config.memoryDir
	if _, own := project.Within(r.storeDir, dir); own {
		return nil
	}
	if dir == "" {
		r.report.skip(r.config.file, Unreadable, fmt.Sprintf("memory_dir %q is not a folder here; import the lessons by their path", r.config.text("memory_dir")))
		return nil
	}
	// The file may have come with a clone, and must not choose what is published.
	_, inProject := project.Within(strings.TrimSuffix(filepath.Dir(path), ".claude"), dir)
	return r.walk(r.open(dir, !inProject))
}

// engineConfigFor finds the settings that belong to a folder of lessons, if any.
func (r *reader) engineConfigFor(dir string) *engineConfig {
	near := []string{dir, filepath.Join(dir, ".claude"), filepath.Dir(dir), filepath.Join(filepath.Dir(dir), ".claude")}
	if r.project != nil {
		near = append(near, filepath.Join(r.project.Root, ".claude"))
	}
	for i, at := range near {
		if !has(at, engineConfigName) {
			continue
		}
		c, err := r.loadEngineConfig(filepath.Join(at, engineConfigName))
		if err != nil {
			r.report.note("%v; its settings were not converted", err)
		} else if i < 2 || c.memoryDir == dir {
			c.memoryDir = dir
			return c
		}
	}
	return nil
}

// compact returns a value on one line.
func compact(value json.RawMessage) string {
	var out bytes.Buffer
	_ = json.Compact(&out, value) // it has been parsed once
	return out.String()
}
