package importer

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"strings"
	"unicode/utf8"

	"gitmem/internal/lesson"
	"gitmem/internal/textutil"
)

// A stamp is what an imported lesson says of where it came from. It is two keys:
//
//	import_source: docs/lessons.md#ports-clash
//	import_version: text=5f0c1d2e3a4b,project=9a8b7c6d5e4f,commit=3f9c2ab81d04,blob=2f4818f73306
//
// The first is the lesson's identity on every clone. The second is one word, so
// that the check at a push never takes it for a run of private words.
type stamp struct {
	source  string // a path from the project's root, or "unnamed-" and a digest
	section string // the slug of a heading, or an entity of a graph; empty for a whole file

	text    string // the digest of the lesson as the source gave it
	project string // a digest of the project's name, if the file lies in the project
	// owner is a digest of the person and the checkout, for a file of the project that is
	// not committed. Someone else's file of the same name is another source.
	owner string
	// commit was checked out, and had the file as blob. With modified, the file had changed since.
	commit, blob string
	modified     bool
}

const (
	sourceKey      = "import_source"
	versionKey     = "import_version"
	originFilesKey = "origin_files"
	unnamed        = "unnamed-"
	hashWidth      = 12
)

// digest returns a hash of a name or a line. Stamps and this machine's state hold these, so it cannot change.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

func short(hash string) string { return hash[:min(len(hash), hashWidth)] }

// textDigest returns a hash of a lesson, without the keys that an import adds for reasons other than the text.
func textDigest(data []byte) string { return short(lesson.Digest(data, "private", originFilesKey)) }

// name returns a digest of the source, which is the same whether or not the stamp spells it out.
func (s stamp) name() string {
	if hash, is := strings.CutPrefix(s.source, unnamed); is && !strings.Contains(hash, ".") {
		return hash
	}
	return digest(s.source)
}

// key returns a text that is the same for every import of one section of one source.
func (s stamp) key() string {
	return strings.Join([]string{s.name(), s.project, s.owner, s.section}, "#")
}

type stampField struct {
	name  string
	value *string
}

func (s *stamp) fields() []stampField {
	return []stampField{
		{"text", &s.text}, {"project", &s.project}, {"owner", &s.owner}, {"commit", &s.commit}, {"blob", &s.blob},
	}
}

func (s stamp) changes() []lesson.Change {
	source := escape(s.source)
	if s.section != "" {
		source += "#" + escape(s.section)
	}
	var version []string
	for _, field := range s.fields() {
		if *field.value != "" {
			version = append(version, field.name+"="+*field.value)
		}
	}
	if s.modified {
		version = append(version, "modified")
	}
	return []lesson.Change{lesson.Set(sourceKey, source), lesson.Set(versionKey, strings.Join(version, ","))}
}

// escape leaves a name readable, unless the key's value could not give it back.
func escape(name string) string {
	if strings.ContainsAny(name, "%#") || textutil.Squeeze(name) != name || !utf8.ValidString(name) {
		return url.PathEscape(name)
	}
	return name
}

// readStamp returns the zero stamp for a lesson that has none.
func readStamp(data []byte) (s stamp) {
	// Most lessons need no parsing. One in UTF-16 has zero bytes.
	if !bytes.Contains(data, []byte(sourceKey)) && bytes.IndexByte(data, 0) < 0 {
		return s
	}
	header := lesson.ReadHeader(data)
	source, section, _ := strings.Cut(header.Word(sourceKey), "#")
	if source == "" {
		return s
	}
	// What cannot be read names no source.
	s.source, _ = url.PathUnescape(source)
	s.section, _ = url.PathUnescape(section)
	for part := range strings.SplitSeq(header.Word(versionKey), ",") {
		name, value, _ := strings.Cut(part, "=")
		s.modified = s.modified || name == "modified"
		for _, field := range s.fields() {
			// A lesson may be anyone's text, and some of these values are passed to git.
			if field.name == name && strings.Trim(value, "0123456789abcdef") == "" {
				*field.value = value
			}
		}
	}
	return s
}
