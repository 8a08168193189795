package embed

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io/fs"
	"math"
	"os"
	"strings"

	"gitmem/internal/fsutil"
)

// A cache file holds one model's vectors. Numbers are little-endian.
//
//	header  magic, which ends in the format's version; uint32 dimension
//	record  blob hash, padded with zeros to 64 bytes; dimension × float32;
//	        CRC-32 of the two
//
// Records are appended a batch at a time, which is what lets a run resume. One
// that is torn or fails its check counts as missing, and a file with another
// header as absent.
const (
	magic        = "gitmem-vectors-1"
	headerSize   = len(magic) + 4
	keySize      = 64
	maxDimension = 1 << 15
)

type cache struct {
	path      string
	dimension int // zero if there is no cache
	size      int // of the file's whole records and header
	records   map[string][]byte
}

func loadCache(path string) (*cache, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	c := parseCache(data)
	c.path = path
	return c, nil
}

func parseCache(data []byte) *cache {
	c := &cache{records: map[string][]byte{}}
	if len(data) < headerSize || !bytes.HasPrefix(data, []byte(magic)) {
		return c
	}
	dimension := binary.LittleEndian.Uint32(data[len(magic):])
	if dimension == 0 || dimension > maxDimension {
		return c
	}
	c.dimension = int(dimension)
	step := keySize + 4*c.dimension + 4
	for c.size = headerSize; c.size+step <= len(data); c.size += step {
		record := data[c.size : c.size+step]
		if crc32.ChecksumIEEE(record[:step-4]) == binary.LittleEndian.Uint32(record[step-4:]) {
			c.records[strings.TrimRight(string(record[:keySize]), "\x00")] = record
		}
	}
	return c
}

// similarity returns the cosine between a unit vector of the cache's dimension
// and a blob's, if the cache has that.
func (c *cache) similarity(v []float32, blob string) (cosine float64, ok bool) {
	record, ok := c.records[blob]
	if !ok {
		return 0, false
	}
	for i, x := range v {
		cosine += float64(x * math.Float32frombits(binary.LittleEndian.Uint32(record[keySize+4*i:])))
	}
	return cosine, true
}

// add appends vectors. The caller has held the lock since before loadCache.
func (c *cache) add(blobs []string, vectors [][]float32) error {
	var data []byte
	for i, blob := range blobs {
		record := make([]byte, keySize, keySize+4*c.dimension+4)
		copy(record, blob)
		for _, x := range vectors[i] {
			record = binary.LittleEndian.AppendUint32(record, math.Float32bits(x))
		}
		record = binary.LittleEndian.AppendUint32(record, crc32.ChecksumIEEE(record))
		c.records[blob] = record
		data = append(data, record...)
	}
	f, err := os.OpenFile(c.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = f.WriteAt(data, int64(c.size)) // over a torn record, if there is one
	c.size += len(data)
	return errors.Join(err, f.Close())
}

// rewrite replaces the file with the records now in memory.
func (c *cache) rewrite() error {
	data := binary.LittleEndian.AppendUint32([]byte(magic), uint32(c.dimension))
	for _, record := range c.records {
		data = append(data, record...)
	}
	c.size = len(data)
	return fsutil.Replace(c.path, data, 0o600)
}
