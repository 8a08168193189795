package cue

import (
	"iter"
	"path"
	"strings"
	"unicode"
)

// withoutFiles counts the words of a text that name files, and yields the others.
func (m *mentions) withoutFiles(text string, weight float64, inCode bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word := range strings.FieldsFuncSeq(text, endsPath) {
			if isOrdinary(word, inCode) {
				continue
			}
			if file, ok := asFile(word, inCode); ok {
				m.files[file] += weight
			} else if !strings.Contains(word, "://") && !yield(word) {
				return
			}
		}
	}
}

// isOrdinary quickly rules out most words, which can be neither a file nor a coined name.
func isOrdinary(word string, inCode bool) bool {
	for i, r := range word {
		switch {
		case r >= 'a' && r <= 'z':
		case r == '/', r == '\\', r == '_', r == '.' && i < len(word)-1:
			return false
		case r == '-' && (inCode || strings.HasPrefix(word[i:], "--")), i > 0 && unicode.IsUpper(r):
			return false
		}
	}
	return !strings.Contains(word, "file")
}

func endsPath(r rune) bool {
	switch r {
	case ' ', '\t', '\n', '"', '\'', '`', ',', ';', '=', '|', '<', '>', '«', '»', '“', '”':
		return true
	}
	return false
}

const (
	maxPath = 300
	// absoluteTail is how much of an absolute path is taken to lie inside the project.
	absoluteTail = 3

	extensions = " astro bash bat bats bsl c cc cfg cjs clj cmake conf cpp cs csproj css csv cts cue dart el erb" +
		" erl ex exs fish fs gemspec go gql gradle graphql h hbs hcl hpp hs html ini ipynb j2 java jl js json" +
		" jsonc jsx kt kts less lock lua m md mdc mdx mjs mk ml mm mod mts nix php pl plist prisma properties" +
		" proto ps1 py pyi r rake razor rb rs rst sass scala scss sh sol sql svelte swift tf tfvars tmpl toml" +
		" tpl ts tsx txt vue xml yaml yml zig zsh "
	namesWithoutExtension = " Makefile Dockerfile Containerfile Gemfile Rakefile Procfile Podfile Jenkinsfile" +
		" Justfile justfile Vagrantfile Caddyfile "
)

// asFile returns the path, or the tail of one, that a word names.
func asFile(word string, inCode bool) (string, bool) {
	mayBePath := strings.ContainsAny(word, "./\\") || strings.Contains(word, "file")
	if len(word) > maxPath || !mayBePath || strings.Contains(word, "://") {
		return "", false
	}
	word = barePath(word)
	if word == "" || strings.HasSuffix(word, "/") || strings.Contains(word, "*") {
		return "", false
	}
	parts := partsInProject(word)
	base := parts[len(parts)-1]
	extension := strings.TrimPrefix(path.Ext(base), ".")
	switch {
	case base == "" || strings.ContainsAny(base, "(){}$"):
		return "", false
	case inList(extensions, extension):
		if base == "."+extension {
			return "", false
		}
	case inList(namesWithoutExtension, strings.TrimSuffix(base, "."+extension)), isDotfile(base):
	case len(parts) > 1 && (inCode || len(extension) > 1 && extension[0] > '9') && word[0] != '/' && word[0] != '@':
	default:
		return "", false
	}
	return strings.Join(parts, "/"), true
}

// barePath takes a link's markup, a drive, a line number and punctuation off a path.
func barePath(word string) string {
	if _, target, isLink := strings.Cut(word, "]("); isLink {
		word = target
	}
	word = strings.TrimLeft(strings.ReplaceAll(word, `\`, "/"), "([*")
	if len(word) > 2 && word[1] == ':' && word[2] == '/' {
		word = word[2:]
	}
	if end := strings.IndexAny(word, ":#"); end >= 0 {
		word = word[:end]
	}
	return strings.TrimRight(word, ".)]*!?")
}

// partsInProject returns the parts of a path that can be taken to lie inside the project.
func partsInProject(file string) []string {
	parts := strings.Split(path.Clean(file), "/")
	if parts[0] == "" || parts[0] == "~" && len(parts) > 1 {
		parts = parts[max(1, len(parts)-absoluteTail):]
	}
	for len(parts) > 1 && (inList(" .. ... @ ", parts[0]) || strings.HasPrefix(parts[0], "$")) {
		parts = parts[1:]
	}
	return parts
}

func isDotfile(base string) bool {
	return base[0] == '.' && (strings.HasSuffix(base, "rc") || strings.HasSuffix(base, "ignore") ||
		strings.HasPrefix(base, ".env") || strings.HasPrefix(base, ".git"))
}

const (
	commonplaceStems = " index main readme changelog license agents claude gemini memory skill contributing" +
		" __init__ mod lib utils util types helpers constants page layout route node next vue "
	commonplaceNames = " package.json go.mod .git .github "
)

// isCommonplace reports whether a file is named without a folder, by a name that
// every project has or that every lesson mentions.
func isCommonplace(file string) bool {
	file = strings.ToLower(file)
	return inList(commonplaceStems, strings.TrimSuffix(file, path.Ext(file))) || inList(commonplaceNames, file)
}

// isChangeLog reports whether a file only tells of changes that are made elsewhere.
func isChangeLog(file string) bool {
	return strings.EqualFold(path.Base(file), "changelog.md") || strings.HasPrefix(file, ".changeset/")
}

// isBookkeeping reports whether a file changes along with any work.
func isBookkeeping(file string) bool {
	base := strings.ToLower(path.Base(file))
	return isChangeLog(file) || strings.HasSuffix(base, ".lock") || strings.Contains(base, "-lock.") ||
		inList(" go.sum readme.md claude.md agents.md package.json gitmem.rules ", base)
}

// IsProse reports whether a file is a document, whose words are not code.
func IsProse(file string) bool {
	return inList(" .md .mdx .mdc .txt .rst .adoc ", strings.ToLower(path.Ext(file)))
}

// IsTest reports whether a path is that of a test or of its data.
func IsTest(file string) bool {
	isSeparator := func(r rune) bool { return r == '/' || r == '.' || r == '_' }
	for part := range strings.FieldsFuncSeq(strings.ToLower(file), isSeparator) {
		if inList(" test tests spec e2e testdata fixtures ", part) {
			return true
		}
	}
	return false
}

// Tails yields the ways to name a file, from its whole path to its bare name.
// One at the top of the project is also "./NAME".
func Tails(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if !strings.Contains(file, "/") && !yield("./"+file) {
			return
		}
		for more := true; more && yield(file); {
			_, file, more = strings.Cut(file, "/")
		}
	}
}
