package client

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/lesson"
	"gitmem/internal/markdown"
)

// Instructions are the files of a project that a client puts before the model
// by itself. Paths start at the top of the project or of a package in it.
type Instructions struct {
	Files    []string // or folders of them
	Fallback string   // a file that is loaded where the first of Files is missing
	Imports  bool     // they bring in other files with @path
}

// Loads reports whether the client loads any of these files of the project at
// root, under that name, through a link or by an import.
func (in Instructions) Loads(root string, files []string) bool {
	return slices.ContainsFunc(files, func(file string) bool {
		path := filepath.Join(root, filepath.FromSlash(file))
		info, err := os.Stat(path)
		if err != nil || !filepath.IsLocal(file) || len(in.Files) == 0 {
			return false
		}
		if slices.ContainsFunc(in.Files, func(own string) bool { return strings.Contains("/"+file+"/", "/"+own+"/") }) {
			return true
		}
		if filepath.Base(path) == in.Fallback && !fsutil.Exists(filepath.Join(filepath.Dir(path), in.Files[0])) {
			return true
		}
		isIt := func(other Instruction) bool {
			otherInfo, err := os.Stat(other.Path)
			return err == nil && os.SameFile(info, otherInfo)
		}
		// The file may be brought in from its own folder, or from the top.
		return slices.ContainsFunc(slices.Compact([]string{filepath.Dir(path), root}), func(dir string) bool {
			first := filepath.Join(dir, in.Files[0])
			return isIt(Instruction{Path: first}) || in.Imports && slices.ContainsFunc(ReadInstructions(first), isIt)
		})
	})
}

// An Instruction is one file of instructions.
type Instruction struct{ Path, Text string }

const (
	// MaxImportHops is how deep Claude Code follows @path.
	MaxImportHops = 5
	maxImported   = 100
)

// ReadInstructions returns an instruction file, then each text file that it
// brings in through @path, once. What cannot be read is left out, as a client leaves it.
func ReadInstructions(path string) []Instruction {
	var all []Instruction
	seen := map[string]bool{}
	level := []string{path}
	for hop := 0; hop <= MaxImportHops; hop++ {
		var next []string
		for _, path := range level {
			resolved, err := filepath.EvalSymlinks(path)
			if err != nil || seen[resolved] || len(seen) == maxImported {
				continue
			}
			seen[resolved] = true
			data, err := fsutil.ReadTracked(resolved)
			if err != nil {
				continue
			}
			if text, err := lesson.Decode(data); err == nil {
				all = append(all, Instruction{path, text})
				next = append(next, ImportsOf(text, filepath.Dir(resolved))...)
			}
		}
		level = next
	}
	return all
}

// ImportsOf returns the paths after an "@" that starts a word, outside code and comments.
func ImportsOf(text, dir string) (paths []string) {
	if !strings.Contains(text, "@") {
		return nil
	}
	inComment := false
	for _, line := range markdown.Prose(text) {
		for word := range strings.FieldsSeq(strings.ReplaceAll(line, `\ `, "\x00")) {
			if inComment || strings.HasPrefix(word, "<!--") {
				inComment = !strings.Contains(word, "-->")
				continue
			}
			path, isImport := strings.CutPrefix(strings.TrimLeft(word, "*_"), "@")
			if !isImport {
				continue
			}
			path, _, _ = strings.Cut(strings.ReplaceAll(strings.TrimRight(path, ".,;:)*_"), "\x00", " "), "#")
			if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
				home, _ := os.UserHomeDir() // without one the file is not found
				path = filepath.Join(home, rest)
			} else if !filepath.IsAbs(path) {
				path = filepath.Join(dir, path)
			}
			paths = append(paths, path)
		}
	}
	return paths
}
