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
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/textutil"
)

const engineConfigName = "claude-memory.config.json"

// An engineConfig is claude-memory-engine's settings file: one JSON object, in
// which a key that starts with "_" is a comment.
type engineConfig struct {
	file   *file
	values map[string]json.RawMessage

	memoryDir                         string // empty if it is not on this machine
	coreFile, catalogFile, archiveDir string
}

func (im *importer) loadEngineConfig(path string) (*engineConfig, error) {
	c := &engineConfig{file: &file{
		path: path, name: im.name(path), rel: engineConfigName, folder: &folder{dir: filepath.Dir(path)},
	}}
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
		return nil, fmt.Errorf("%s: %s", path, strings.TrimPrefix(unreadable(path, err).Cause, "hujson: "))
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
	name := filepath.Base(named)
	for _, dir := range []string{named, filepath.Join(beside, name), filepath.Join(root, name)} {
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

// collectEngine reads a settings file and the lessons that it points to.
func (im *importer) collectEngine(path string) (err error) {
	im.engine, err = im.loadEngineConfig(path)
	if err != nil {
		return err
	}
	im.report.found(&memoryEngine)
	dir := im.engine.memoryDir
	if _, own := project.Within(im.storeDir, dir); own {
		return nil
	}
	if dir == "" {
		im.report.skip(im.engine.file.name, Unreadable, fmt.Sprintf(
			"memory_dir %q is not a folder here; import the lessons by their path", im.engine.text("memory_dir")))
		return nil
	}
	// The file may have come with a clone, and must not choose what is published.
	_, inProject := project.Within(strings.TrimSuffix(filepath.Dir(path), ".claude"), dir)
	in := im.open(dir)
	in.foreign = !inProject
	return im.walk(in)
}

// engineConfigFor finds the settings that belong to a folder of lessons, if any.
func (im *importer) engineConfigFor(dir string) *engineConfig {
	near := []string{dir, filepath.Join(dir, ".claude"), filepath.Dir(dir), filepath.Join(filepath.Dir(dir), ".claude")}
	if im.project != nil {
		near = append(near, filepath.Join(im.project.Root, ".claude"))
	}
	for i, at := range near {
		if !has(at, engineConfigName) {
			continue
		}
		c, err := im.loadEngineConfig(filepath.Join(at, engineConfigName))
		if err != nil {
			im.report.note("%v; its settings were not converted", err)
		} else if i < 2 || c.memoryDir == dir {
			c.memoryDir = dir
			return c
		}
	}
	return nil
}

func isEngineFolder(dir string) bool {
	start, _ := readLimited(filepath.Join(dir, "CATALOG.md"), 1<<16)
	return bytes.Contains(start, []byte("AUTO-INDEX:START")) ||
		has(dir, "_stale_pending.md", "_llm_registry_state.json", "_subagent_efficiency.jsonl")
}

// generatedByEngine gives the reason to leave out what the engine writes for itself.
func (in *folder) generatedByEngine(rel string) (Reason, string) {
	switch {
	case rel[0] == '_' && rel != "_archive" && !strings.Contains(rel, "/"):
		return Hidden, ""
	case rel == "CATALOG.md" || in.engine != nil && rel == in.engine.catalogFile:
		data, _ := readLimited(filepath.Join(in.dir, rel), lesson.MaxSize)
		if memory.HasOwnText(textutil.Readable(data)) {
			return NoEquivalent, "the text around its generated list; copy what you need to MEMORY.md"
		}
		return IndexFile, ""
	case strings.HasSuffix(rel, "-INDEX.md"):
		return IndexFile, ""
	}
	return "", ""
}

// compact returns a value on one line.
func compact(value json.RawMessage) string {
	var out bytes.Buffer
	_ = json.Compact(&out, value) // it has been parsed once
	return out.String()
}
