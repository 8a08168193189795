package store

import (
	"errors"
	"fmt"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/secret"
	"gitmem/internal/textutil"
)

// A Refusal says why a file cannot be committed. It never quotes a secret.
type Refusal struct {
	Path  string `json:"path"`
	Line  int    `json:"line,omitempty"` // zero if no one line is at fault
	Cause string `json:"cause"`
}

func (r *Refusal) Error() string {
	return (&lesson.Problem{File: r.Path, Line: r.Line, Cause: r.Cause}).Error()
}

// screen decides whether content may be committed at all, and whether it asks
// to be private. What cannot be read is refused, since it might be private.
func screen(path string, data []byte) (private bool, refusal *Refusal) {
	if isCatalog(path) {
		return false, &Refusal{Path: path, Cause: "has the name of the generated catalog; rename it"}
	}
	if misnamedLesson(path) {
		return false, &Refusal{Path: path, Cause: `is not read as a lesson until its name ends in ".md"`}
	}
	if !isContent(path) {
		return false, &Refusal{Path: path, Cause: "is not a file that a store keeps"}
	}
	if err := checkSize(int64(len(data))); err != nil {
		return false, &Refusal{Path: path, Cause: err.Error()}
	}
	if id, isLesson := LessonID(path); isLesson {
		if err := lesson.CheckID(id); err != nil {
			return false, refuse(path, err)
		}
	}
	private, refusal = screenText(path, data)
	return private || privateByPath(path), refusal
}

func screenText(path string, data []byte) (private bool, refusal *Refusal) {
	id, isLesson := LessonID(path)
	if !isLesson {
		id = "file"
	}
	if l, err := lesson.Parse(id, data); err == nil {
		private = l.Private
	} else if isLesson {
		return false, refuse(path, err)
	}
	if found := secret.Find(textutil.Readable(data)); len(found) > 0 {
		return private, &Refusal{path, found[0].Line, fmt.Sprintf(
			"looks like a secret (%s); remove it, or add %q to that line if it is none", found[0].Kind, secret.AllowMarker)}
	}
	return private, nil
}

func refuse(path string, err error) *Refusal {
	var problem *lesson.Problem
	if errors.As(err, &problem) {
		return &Refusal{path, problem.Line, problem.Cause}
	}
	return &Refusal{Path: path, Cause: err.Error()}
}

// deletedSide names the conflict file that stands for a deletion.
const deletedSide = "deleted"

func conflictPath(path, side string) string {
	name, inLessons := strings.CutPrefix(path, lessonsDir)
	if inLessons {
		name = strings.TrimSuffix(name, ".md")
	}
	return conflictsDir + name + "/" + side + ".md"
}

// ConflictOf returns the file that the conflict file at path is another
// version of, or false if path is not a conflict file.
func ConflictOf(path string) (string, bool) {
	name, inConflicts := strings.CutPrefix(path, conflictsDir)
	slash := strings.LastIndexByte(name, '/')
	if !inConflicts || slash < 0 {
		return "", false
	}
	name = name[:slash]
	if strings.HasPrefix(name, rulesDir) && isContent(name) {
		return name, true
	}
	return LessonPath(name), true
}

// misnamedLesson reports whether a file was surely meant as a lesson but has
// a name that cannot be one, so that it is named and not passed over in silence.
func misnamedLesson(path string) bool {
	if isCatalog(path) {
		return path != catalogFile
	}
	lower := strings.ToLower(path)
	return strings.HasPrefix(path, lessonsDir) && safePath(path) && !strings.HasSuffix(path, ".md") &&
		(strings.HasSuffix(lower, ".md") || strings.HasSuffix(lower, ".markdown") || strings.HasSuffix(lower, ".md.txt"))
}
