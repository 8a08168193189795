package survey

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/index/cue"
	"gitmem/internal/local"
)

// A Subject is what to survey.
type Subject struct {
	State string
	Root  string
	Files []string // relative to Root, with slashes
	// Lead gives the greatest lead in wording that a passage gives to a lesson.
	Lead func(passage string) float64
	// Renames gives those of the project's history, newest first.
	Renames func() []Rename
}

// A Rename is a file's move.
type Rename struct{ From, To string }

// Limits on time and memory. Past them a survey rests on a sample of the files.
const (
	maxFileSize = 1 << 20
	maxBytes    = 128 << 20
	maxNames    = 1 << 20
)

// The sample of the code from which the usual lead is taken.
const (
	passages    = 500
	minPassages = 50
	passageSize = 800 // bytes, about one edit
	usualShare  = 0.9
)

// Take surveys a project and writes the result into dir.
func Take(ctx context.Context, dir local.Dir, subject Subject) error {
	started := time.Now()
	// A fixed seed gives the same code the same survey on every machine.
	t := taker{counts: map[uint64]count{}, random: rand.New(rand.NewPCG(1, 1))}
	files := slices.Clone(subject.Files)
	t.random.Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
	for i, file := range files {
		if err := ctx.Err(); err != nil {
			return err
		}
		t.file = int32(i + 1)
		for tail := range cue.Tails(file) {
			t.add(tailKey(tail))
		}
		if t.bytes < maxBytes && !cue.IsProse(file) {
			t.readCode(file, readText(filepath.Join(subject.Root, file)))
		}
	}
	renames := renameLines(subject.Renames())
	lead := t.usualLead(ctx, subject.Lead)
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := fsutil.Replace(dir.Path(renamesFile), renames, 0o600); err != nil {
		return err
	}
	if err := fsutil.Replace(dir.Path(countsFile), t.rows(), 0o600); err != nil {
		return err
	}
	dir.Keep(summaryFile, subject.State, summary{
		State: subject.State, Taken: started, Took: time.Since(started), Lead: lead,
	})
	return nil
}

// renameLines follows each chain of renames to the name that the file has now.
func renameLines(renames []Rename) []byte {
	lines := []byte("\n")
	now := map[string]string{}
	for _, r := range renames {
		to := cmp.Or(now[r.To], r.To)
		now[r.From] = to
		if to != r.From && !strings.ContainsAny(to+r.From, "\t\n") && len(lines)+len(to)+len(r.From)+2 <= maxRenamesSize {
			lines = append(lines, to+"\t"+r.From+"\n"...)
		}
	}
	return lines
}

type taker struct {
	counts map[uint64]count
	file   int32 // the one being read, from 1
	bytes  int
	random *rand.Rand
	sample []passage
}

type count struct{ files, lastFile int32 }

// A passage is in the sample if its lot is among the lowest.
type passage struct {
	text string
	lot  float64
}

func (t *taker) add(key uint64) {
	c, known := t.counts[key]
	if c.lastFile != t.file && (known || len(t.counts) < maxNames) {
		t.counts[key] = count{c.files + 1, t.file}
	}
}

// readText returns nothing for a link, a device, or a file that is huge or binary.
func readText(name string) string {
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return ""
	}
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	var data bytes.Buffer
	_, _ = io.CopyN(&data, file, 1024) // what cannot be read is not counted
	if bytes.IndexByte(data.Bytes(), 0) >= 0 {
		return ""
	}
	_, _ = data.ReadFrom(io.LimitReader(file, maxFileSize))
	return data.String()
}

func (t *taker) readCode(file, text string) {
	t.bytes += len(text)
	for name := range cue.Names(text) {
		t.add(nameKey(name))
	}
	if len(text) < passageSize/4 || !isOwnCode(file) {
		return
	}
	// A file twice as long is edited more often, but not twice as often.
	pieces := (len(text) + passageSize - 1) / passageSize
	chance := math.Pow(float64(pieces), -0.3)
	for start := 0; start < len(text); start += passageSize {
		lot := t.random.ExpFloat64() / chance
		if len(t.sample) == passages && lot >= t.sample[passages-1].lot {
			continue
		}
		at, _ := slices.BinarySearchFunc(t.sample, lot, func(p passage, lot float64) int { return cmp.Compare(p.lot, lot) })
		t.sample = slices.Insert(t.sample, at, passage{strings.Clone(text[start:min(len(text), start+passageSize)]), lot})
		t.sample = t.sample[:min(len(t.sample), passages)]
	}
}

// isOwnCode leaves out data, tests and other people's code, which would swamp
// the sample and are not what lessons are about.
func isOwnCode(file string) bool {
	if cue.IsTest(file) || slices.Contains([]string{".json", ".jsonl", ".csv", ".svg", ".lock", ".sum", ".snap", ".map", ".po", ".toml"}, path.Ext(file)) {
		return false
	}
	parts := strings.FieldsFunc(strings.ToLower(file), func(r rune) bool { return strings.ContainsRune("/._-", r) })
	return !slices.ContainsFunc(parts, func(part string) bool { return slices.Contains([]string{"generated", "vendor", "lock", "min"}, part) })
}

func (t *taker) usualLead(ctx context.Context, lead func(string) float64) float64 {
	if len(t.sample) < minPassages {
		return unknownLead
	}
	leads := make([]float64, len(t.sample))
	for i, p := range t.sample {
		if ctx.Err() == nil {
			leads[i] = lead(p.text)
		}
	}
	slices.Sort(leads)
	return leads[int(usualShare*float64(len(leads)))]
}

func (t *taker) rows() []byte {
	var rows []uint64
	for key, c := range t.counts {
		if c.files > 1 {
			rows = append(rows, key|uint64(min(c.files, maxCount)))
		}
	}
	slices.Sort(rows)
	data := make([]byte, 0, rowSize*len(rows))
	for _, row := range rows {
		data = binary.LittleEndian.AppendUint64(data, row)
	}
	return data
}
