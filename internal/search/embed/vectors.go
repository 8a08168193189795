package embed

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"math"
	"os"
	"slices"

	"gitmem/internal/fsutil"
)

// A cache file holds one model's vectors. Numbers are little-endian.
//
//	header  magic, which ends in the format's version; uint32 dimension
//	record  uint16 size of the key; uint16 count of vectors; the key; the
//	        vectors; CRC-32 of all that
//	vector  float32 step; dimension × int8, each a number of steps
//
// Records are appended a batch at a time, which is what lets a run resume. One
// that is torn or fails its check ends the file, and a file with another header
// counts as absent. A file is replaced but never shortened, so it can be mapped.
const (
	magic        = "gitmem-vectors-2"
	headerSize   = len(magic) + 4
	maxDimension = 1 << 15
)

type cache struct {
	path      string
	dimension int      // zero if there is no cache
	size      int      // of the file's whole records and header
	records   []record // in the file's order, the calibration first
	file      *fsutil.Mapped
}

// A record is its bytes in the file, and the parts of them.
type record struct{ whole, key, vectors []byte }

// An entry is a record to be written.
type entry struct {
	key     string
	vectors [][]float32
}

// mapCache opens a cache, of which only the whole records are ever read. Close it.
func mapCache(path string) (*cache, error) {
	file, err := fsutil.OpenMapped(path)
	if errors.Is(err, fs.ErrNotExist) {
		return parseCache(path, nil), nil
	} else if err != nil {
		return nil, err
	}
	c := parseCache(path, file.Data)
	c.file = file
	return c, nil
}

func (c *cache) close() { c.file.Close() }

func parseCache(path string, data []byte) *cache {
	c := &cache{path: path}
	if len(data) < headerSize || !bytes.HasPrefix(data, []byte(magic)) {
		return c
	}
	dimension := binary.LittleEndian.Uint32(data[len(magic):])
	if dimension == 0 || dimension > maxDimension {
		return c
	}
	c.dimension = int(dimension)
	c.size = headerSize
	const usualRecords = 1 << 16 // a damaged file may be of any size
	c.records = make([]record, 0, min(len(data)/(2*c.vectorSize()), usualRecords))
	c.takeRecords(data[headerSize:])
	if len(c.records) == 0 || string(c.records[0].key) != calibrationKey {
		return parseCache(path, nil)
	}
	return c
}

func (c *cache) vectorSize() int { return 4 + c.dimension }

func (c *cache) takeRecords(data []byte) {
	for len(data) >= 4 {
		keyEnd := 4 + int(binary.LittleEndian.Uint16(data))
		end := keyEnd + int(binary.LittleEndian.Uint16(data[2:]))*c.vectorSize()
		if end+4 > len(data) || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
			return
		}
		c.records = append(c.records, record{data[:end+4], data[4:keyEnd], data[keyEnd:end]})
		c.size += end + 4
		data = data[end+4:]
	}
}

func stepOf(vector []byte) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(vector)) }

// calibration decodes the first record.
func (c *cache) calibration() (vectors [][]float32) {
	if len(c.records) == 0 {
		return nil
	}
	for rest := c.records[0].vectors; len(rest) > 0; rest = rest[c.vectorSize():] {
		v := make([]float32, c.dimension)
		for i := range v {
			v[i] = stepOf(rest) * float32(int8(rest[4+i]))
		}
		vectors = append(vectors, v)
	}
	return vectors
}

// A probe is a query's vector in whole steps, as records are compared with it.
type probe []int16

// probeSteps to a unit keeps any sum of products within an int32.
const probeSteps = 1 << 14

func (c *cache) probe(v []float32) (probe, error) {
	if len(v) != c.dimension {
		return nil, c.changedDimension(v)
	}
	p := make(probe, len(v))
	for i, x := range v {
		p[i] = int16(math.Round(float64(x) * probeSteps))
	}
	return p, nil
}

func (c *cache) changedDimension(v []float32) error {
	return fmt.Errorf("the endpoint now gives %d dimensions, not %d; run `gitmem embed`", len(v), c.dimension)
}

// cosines appends the probe's cosine with each of a record's vectors.
func (p probe) cosines(cosines []float64, r record) []float64 {
	for rest := r.vectors; len(rest) > 0; rest = rest[4+len(p):] {
		cosines = append(cosines, float64(stepOf(rest))*float64(dotSteps(p, rest[4:4+len(p)]))/probeSteps)
	}
	return cosines
}

func dotStepsPortable(p []int16, v []byte) (sum int32) {
	for i, x := range v[:len(p)] {
		sum += int32(p[i]) * int32(int8(x))
	}
	return sum
}

// add appends records. The caller has held the lock since before it opened the cache.
func (c *cache) add(entries ...entry) error {
	var data []byte
	for _, e := range entries {
		start := len(data)
		data = binary.LittleEndian.AppendUint16(data, uint16(len(e.key)))
		data = binary.LittleEndian.AppendUint16(data, uint16(len(e.vectors)))
		data = append(data, e.key...)
		for _, v := range e.vectors {
			if len(v) != c.dimension {
				return c.changedDimension(v)
			}
			data = appendVector(data, v)
		}
		data = binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data[start:]))
	}
	f, err := os.OpenFile(c.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = f.WriteAt(data, int64(c.size)) // over a torn record, if there is one
	if err == nil {
		c.takeRecords(data)
	}
	return errors.Join(err, f.Close())
}

func appendVector(data []byte, v []float32) []byte {
	largest := 1e-9
	for _, x := range v {
		largest = max(largest, math.Abs(float64(x)))
	}
	step := largest / math.MaxInt8
	data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(step)))
	for _, x := range v {
		data = append(data, byte(int8(math.Round(float64(x)/step))))
	}
	return data
}

// keepOnly drops the records of all but docs from memory, and reports whether there were any.
func (c *cache) keepOnly(docs []doc) bool {
	live := map[string]bool{calibrationKey: true}
	for _, d := range docs {
		live[d.key] = true
	}
	before := len(c.records)
	c.records = slices.DeleteFunc(c.records, func(r record) bool { return !live[string(r.key)] })
	return len(c.records) < before
}

// rewrite replaces the file with the records now in memory.
func (c *cache) rewrite() error {
	data := binary.LittleEndian.AppendUint32([]byte(magic), uint32(c.dimension))
	for _, r := range c.records {
		data = append(data, r.whole...)
	}
	c.close() // Windows refuses to replace a mapped file
	c.records, c.size = nil, headerSize
	c.takeRecords(data[headerSize:])
	return fsutil.Replace(c.path, data, 0o600)
}
