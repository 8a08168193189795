package store

import (
	"path"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/textutil"
)

// This file says what each path in a store stands for.

const (
	formatFile   = "FORMAT"
	lessonsDir   = "lessons/"
	conflictsDir = "conflicts/"
	rulesDir     = "rules/"
	catalogFile  = lessonsDir + "CATALOG.md"

	archiveDir        = lessonsDir + "archive/"
	privateArchiveDir = archiveDir + "private/"
)

// CorePath is the hot core that the agent always loads. It is private.
const CorePath = lessonsDir + "MEMORY.md"

// LessonPath returns the path of the lesson with the given id.
func LessonPath(id string) string { return lessonsDir + id + ".md" }

// LessonID returns the id of the lesson at path, or false if path is not a lesson.
func LessonID(path string) (string, bool) {
	name, inLessons := strings.CutPrefix(path, lessonsDir)
	id, isMarkdown := strings.CutSuffix(name, ".md")
	return id, inLessons && isMarkdown && !lesson.IsIndexFile(name)
}

func isLesson(path string) bool {
	_, is := LessonID(path)
	return is
}

// nameOf returns what people call a file: a lesson's id, or the path of another.
func nameOf(path string) string {
	if id, is := LessonID(path); is {
		return id
	}
	return strings.TrimPrefix(path, lessonsDir)
}

// numbered returns the nth choice of name for a file.
func numbered(name string, n int) string {
	extension := path.Ext(name)
	return textutil.Numbered(strings.TrimSuffix(name, extension), n) + extension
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
	if strings.HasPrefix(name, rulesDir) && IsContent(name) {
		return name, true
	}
	return LessonPath(name), true
}

// subjectOf returns the file whose conflict a file is a side of, or else that file.
func subjectOf(path string) string {
	if subject, isConflict := ConflictOf(path); isConflict {
		return subject
	}
	return path
}

// isArchive reports whether a file holds the old text of many lessons; see cards.go.
func isArchive(path string) bool {
	_, is := lesson.ArchiveKind(path)
	return is
}

func isArchiveIndex(name string) bool {
	return strings.HasPrefix(name, archiveDir) && strings.EqualFold(path.Base(name), "INDEX.md")
}

// isCatalog covers every name under which the generated catalog, which lists
// private lessons, can be read on a system that ignores case.
func isCatalog(path string) bool { return strings.EqualFold(path, catalogFile) }

// IsContent reports whether path is a kind of file that the store commits.
func IsContent(path string) bool {
	if !safePath(path) || isCatalog(path) {
		return false
	}
	if name, ok := strings.CutPrefix(path, rulesDir); ok {
		return strings.HasSuffix(name, ".rules") && !strings.Contains(name, "/")
	}
	return strings.HasSuffix(path, ".md") && hasAnyPrefix(path, lessonsDir, conflictsDir)
}

// misnamedLesson reports whether a file was surely meant as a lesson but has
// a name that cannot be one, so that it is named and not passed over in silence.
func misnamedLesson(path string) bool {
	if isCatalog(path) {
		return path != catalogFile
	}
	endsIn := func(extension string) bool { return strings.HasSuffix(strings.ToLower(path), extension) }
	return strings.HasPrefix(path, lessonsDir) && safePath(path) && !strings.HasSuffix(path, ".md") &&
		(endsIn(".md") || endsIn(".markdown") || endsIn(".md.txt"))
}

func privateByPath(path string) bool {
	name, inLessons := strings.CutPrefix(path, lessonsDir)
	return inLessons && lesson.PrivatePath(name)
}

// safePath reports whether a path has no hidden part, and none that some system would take for .git.
func safePath(path string) bool {
	for part := range strings.SplitSeq(path, "/") {
		if part == "" || part[0] == '.' || strings.EqualFold(part, "git~1") {
			return false
		}
	}
	return !strings.ContainsFunc(path, func(r rune) bool { return r < ' ' || r == '\\' })
}

// owns reports whether a file in this history counts. The rest stays in git
// but is never read or checked out: a remote must not be able to write to
// .git, plant attributes, or replace the user's private core.
func (h *history) owns(path string) bool {
	if h.private {
		return IsContent(path)
	}
	return safePath(path) && !isCatalog(path) && !privateByPath(path) && !mimicsTop(path)
}

// mimicsTop reports whether a system that ignores case would take path for one
// of the store's own, which it is not.
func mimicsTop(path string) bool {
	top, _, _ := strings.Cut(path, "/")
	return slices.ContainsFunc([]string{lessonsDir, conflictsDir, rulesDir, formatFile}, func(own string) bool {
		own = strings.TrimSuffix(own, "/")
		return top != own && strings.EqualFold(top, own)
	})
}
