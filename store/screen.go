package store

import (
	"errors"
	"fmt"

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
	if !IsContent(path) {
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

// checkPortable refuses a lesson's path that some teammate's system could not check out.
func checkPortable(path string) error {
	if id, isLesson := LessonID(path); isLesson {
		return lesson.Portable(id)
	}
	return nil
}

func screenText(path string, data []byte) (private bool, refusal *Refusal) {
	id, isLesson := LessonID(path)
	if !isLesson {
		id = "file"
	}
	if l, err := lesson.ParseKeys(id, data); err == nil {
		private = l.Private
	} else if isLesson {
		return false, refuse(path, err)
	}
	if found := secret.Find(textutil.Readable(data)); len(found) > 0 {
		const cause = "looks like a secret (%s); remove it, or add %q to that line if it is none"
		return private, &Refusal{path, found[0].Line, fmt.Sprintf(cause, found[0].Kind, secret.AllowMarker)}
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

func checkSize(size int64) error {
	if size > lesson.MaxSize {
		return fmt.Errorf("is %d bytes; the limit is 1 MiB", size)
	}
	return nil
}

// unpublishable says why a version must not be in the shared history, or returns nil.
// Unlike screen it allows a file that only plain git commits, such as a README.
func unpublishable(path string, data []byte, isPrivate bool) *Refusal {
	check := screenText
	if hasAnyPrefix(path, lessonsDir, conflictsDir, rulesDir) {
		check = screen
	}
	saysPrivate, refusal := check(path, data)
	if isPrivate || saysPrivate || privateByPath(path) {
		return &Refusal{Path: path, Cause: "is private"}
	}
	return refusal
}

// parseOrEmpty gives an empty lesson for a version that is missing or cannot be read.
func parseOrEmpty(data []byte) *lesson.Lesson {
	if parsed, err := lesson.Parse("file", data); err == nil {
		return parsed
	}
	return &lesson.Lesson{}
}

// textOf returns any version as text, even one that was converted since; see [lesson.Converted].
func textOf(data []byte) string {
	data, _ = lesson.Converted(data)
	return textutil.Readable(data)
}
