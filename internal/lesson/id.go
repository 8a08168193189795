package lesson

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	maxID   = 1024
	maxName = 255 - len(".md") // what common file systems allow
	maxSlug = 64               // in characters; at most 3 times that in bytes
)

// CheckID refuses an id that cannot name a file inside the store. It is
// otherwise liberal, because imported files keep their names.
func CheckID(id string) error {
	cause := ""
	switch {
	case id == "":
		return errors.New("the id is empty")
	case len(id) > maxID:
		cause = fmt.Sprintf("is over %d bytes long", maxID)
	case !utf8.ValidString(id):
		cause = "is not valid UTF-8"
	case strings.ContainsFunc(id, unicode.IsControl):
		cause = "holds a control character"
	case strings.Contains(id, `\`):
		cause = `holds a backslash; folders are separated by "/"`
	case id[0] == '/' || len(id) > 1 && id[1] == ':' && unicode.IsLetter(rune(id[0])):
		cause = "is an absolute path"
	default:
		for name := range strings.SplitSeq(id, "/") {
			switch {
			case strings.Trim(name, ". ") == "":
				cause = `has an empty, "." or ".." part`
			case isGitDir(name):
				cause = "names git's own folder"
			case len(name) > maxName:
				cause = fmt.Sprintf("has a part over %d bytes long", maxName)
			}
		}
	}
	if cause != "" {
		return fmt.Errorf("id %q %s", clip(id), cause)
	}
	return nil
}

// isGitDir includes the spellings that Windows and macOS take for ".git".
func isGitDir(name string) bool {
	name, _, _ = strings.Cut(name, ":")
	name = strings.TrimRight(strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, name), ". ")
	return strings.EqualFold(name, ".git") || strings.EqualFold(name, "git~1")
}

// Portable is CheckID for a new id, which must also check out on every
// teammate's system and must not be taken for an index file.
func Portable(id string) error {
	if err := CheckID(id); err != nil {
		return err
	}
	if i := strings.IndexAny(id, `<>:"|?*`); i >= 0 {
		return fmt.Errorf("id %q holds %q, which Windows does not allow in a file name", clip(id), id[i])
	}
	for name := range strings.SplitSeq(id, "/") {
		switch {
		case isDevice(name):
			return fmt.Errorf("id %q: Windows reserves the name %q", clip(id), name)
		case strings.Trim(name, ". ") != name:
			return fmt.Errorf("id %q: a name cannot start or end with a dot or a space", clip(id))
		}
	}
	if IsIndexFile(id + ".md") {
		return fmt.Errorf("id %q names an index file, not a lesson", clip(id))
	}
	return nil
}

// FoldName is equal for paths that are one file on macOS or Windows: those
// that differ only in case, or in how an accent is encoded.
func FoldName(name string) string {
	for i := range len(name) {
		if name[i] >= utf8.RuneSelf {
			// Going through upper case joins the two forms of sigma.
			return strings.ToLower(strings.ToUpper(composed(name)))
		}
	}
	return strings.ToLower(name)
}

func isDevice(name string) bool {
	name, _, _ = strings.Cut(strings.ToLower(name), ".")
	name = strings.TrimRight(name, " ")
	switch name {
	case "con", "prn", "aux", "nul", "conin$", "conout$":
		return true
	}
	return (strings.HasPrefix(name, "com") || strings.HasPrefix(name, "lpt")) &&
		utf8.RuneCountInString(name) == 4 && strings.Contains("0123456789¹²³", name[3:])
}

// Slug makes a portable id from a title, keeping its letters in any script.
// Where more than punctuation had to go, a hash keeps titles apart.
func Slug(title string) string {
	title = strings.ToLower(composed(strings.TrimSpace(title)))
	spelled := strings.NewReplacer("c++", "cpp", "c#", "csharp", "f#", "fsharp", "'", "", "’", "").Replace(title)
	lossy := false
	slug := strings.Join(strings.FieldsFunc(spelled, func(r rune) bool {
		lossy = lossy || r > unicode.MaxASCII && unicode.IsSymbol(r)
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) &&
			(!unicode.IsMark(r) || unicode.Is(unicode.Variation_Selector, r))
	}), "-")
	if runes := []rune(slug); len(runes) > maxSlug {
		slug, lossy = string(runes[:maxSlug]), true
		slug = strings.ToValidUTF8(slug[:min(len(slug), 3*maxSlug)], "")
		if i := strings.LastIndexByte(slug, '-'); i > len(slug)/2 {
			slug = slug[:i]
		}
	}
	if slug == "" {
		slug, lossy = "lesson", true
	}
	if lossy {
		sum := sha256.Sum256([]byte(title))
		return slug + "-" + hex.EncodeToString(sum[:3])
	}
	if Portable(slug) != nil {
		return slug + "-lesson"
	}
	return slug
}

// IsIndexFile reports whether a path under lessons/ names a list of lessons.
// In a subfolder, memory.md and catalog.md are lessons about those things; at
// the top they are the index files on a system that ignores case.
func IsIndexFile(file string) bool {
	name := path.Base(file)
	return name == "MEMORY.md" || name == "CATALOG.md" ||
		strings.EqualFold(file, "MEMORY.md") || strings.EqualFold(file, "CATALOG.md") ||
		strings.EqualFold(name, "README.md") || strings.EqualFold(name, "index.md")
}

func inFolder(file string, folders ...string) bool {
	for {
		dir, rest, ok := strings.Cut(file, "/")
		if !ok {
			return false
		}
		if slices.Contains(folders, strings.ToLower(dir)) {
			return true
		}
		file = rest
	}
}

// Fingerprint is equal for lessons with the same text: the body, or without
// one the description. Spacing and the case of ordinary words do not count;
// the case of "-D" or "PATH=x" does.
func (l *Lesson) Fingerprint() string {
	text := l.Body
	if strings.TrimSpace(text) == "" {
		text = l.Description + " " + l.Action
	}
	text = composed(strings.TrimRight(text, ". \t\n"))
	folded := make([]byte, 0, len(text)+1)
	// This runs on every lesson in a rebuild, so it goes by bytes.
	for start := 0; start < len(text); start++ {
		end, cased, code := start, false, false
		for ; end < len(text) && text[end] > ' '; end++ {
			if c := text[end]; c-'a' >= 26 {
				cased = cased || c-'A' < 26 || c >= utf8.RuneSelf
				code = code || c == '-' || c == '`' || c == '/' || c == '_' || c == '=' || c == '$'
			}
		}
		if word := text[start:end]; cased && !code {
			folded = append(append(folded, strings.ToLower(word)...), ' ')
		} else if word != "" {
			folded = append(append(folded, word...), ' ')
		}
		start = end
	}
	sum := sha256.Sum256(folded)
	return hex.EncodeToString(sum[:16])
}

// composed hides the difference between "й" as typed and as macOS stores it.
func composed(s string) string { return norm.NFC.String(s) }
