// Package survey looks through a project's code once, so that a hook can tell
// what is rare in it without starting a process or opening its files.
//
// [Take] writes three files into [local.Survey], and [Open] reads them as needed:
//
//	survey.json  when it was taken and of what, and the usual lead in wording
//	counts       sorted little-endian uint64s: 56 bits of the hash of a name or of a
//	             path's tail, and 8 for the number of files with it, if more than one
//	renames      an empty line, then lines of a present path, a tab and a former path
package survey

import (
	"encoding/binary"
	"hash/fnv"
	"os"
	"sort"
	"strings"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/local"
)

var (
	summaryFile = local.Survey.At("survey.json")
	countsFile  = local.Survey.At("counts")
	renamesFile = local.Survey.At("renames")
)

const (
	maxRenamesSize = 256 << 10

	rowSize  = 8
	maxCount = 0xff
)

// unknownLead stands in until there is a survey. It is above that of most projects.
const unknownLead = 0.16

type summary struct {
	State string        `json:"state"` // names the code and the lessons that were looked at
	Taken time.Time     `json:"taken"`
	Took  time.Duration `json:"took"`
	Lead  float64       `json:"lead"`
}

// A Survey answers from the files of one folder. Where they are missing or
// damaged, everything counts as rare. It is for one goroutine.
type Survey struct {
	dir local.Dir
	// These are read on first use.
	summary *summary
	renames *string
}

// Open reads nothing yet.
func Open(dir local.Dir) *Survey { return &Survey{dir: dir} }

func (s *Survey) read() *summary {
	if s.summary == nil {
		last, _ := local.Last[summary](s.dir, summaryFile) // a stale survey is better than none
		s.summary = &last
	}
	return s.summary
}

// A survey may use one part in restFactor of the time. One that is quicker than
// trifling is taken whenever something has changed.
const (
	restFactor = 1000
	trifling   = 200 * time.Millisecond
)

// Due reports whether a new survey should be taken, given the present state.
func (s *Survey) Due(state string) bool {
	last := s.read()
	return last.State != state && (last.Took < trifling || time.Since(last.Taken).Abs() > restFactor*last.Took)
}

// UsualLead is part of cue.Code, as are the next three methods.
func (s *Survey) UsualLead() float64 {
	if s.read().State == "" {
		return unknownLead
	}
	return s.read().Lead
}

// FormerPaths lists what a file was called before.
func (s *Survey) FormerPaths(file string) []string {
	if s.renames == nil {
		data, _ := fsutil.ReadUpTo(s.dir.Path(renamesFile), fsutil.MaxState)
		s.renames = new(string(data))
	}
	var former []string
	for rest, found := *s.renames, true; found; {
		_, rest, found = strings.Cut(rest, "\n"+file+"\t")
		if end := strings.IndexByte(rest, '\n'); end > 0 {
			former = append(former, rest[:end])
		}
	}
	return former
}

// FilesWithName counts the files that hold a name, up to 255.
func (s *Survey) FilesWithName(name string) int { return s.count(nameKey(name)) }

// FilesEndingIn counts the files whose path has a tail, up to 255.
func (s *Survey) FilesEndingIn(tail string) int { return s.count(tailKey(tail)) }

func nameKey(name string) uint64 { return key(name) }
func tailKey(tail string) uint64 { return key("/" + tail) }

func key(text string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text))
	return hash.Sum64() << 8
}

func (s *Survey) count(key uint64) int {
	file, err := os.Open(s.dir.Path(countsFile))
	if err != nil {
		return 1
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return 1
	}
	row := func(i int) uint64 {
		var data [rowSize]byte
		_, _ = file.ReadAt(data[:], int64(i)*rowSize) // past the end it is zero, which no key equals
		return binary.LittleEndian.Uint64(data[:])
	}
	found := row(sort.Search(int(info.Size()/rowSize), func(i int) bool { return row(i) >= key }))
	if found&^maxCount != key {
		return 1
	}
	return int(found & maxCount)
}
