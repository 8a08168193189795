package git

import (
	"bufio"
	"compress/zlib"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"io"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/fsutil"
)

// This file reads git's reftable format, which git's Documentation/technical/reftable specifies.
//
// reftable/tables.list names the tables, oldest first, and a newer record replaces an older one
// with its key. A table is a header, blocks, and a footer that says where each section starts.
// A block is a type, a 24-bit length, records sorted by key, and offsets that only speed up a
// search. Each key is stored as what it adds to a prefix of the key before it. A large section
// has an index: blocks whose records give the last key and the position of another block.

// The types of block.
const (
	refBlock   = 'r'
	logBlock   = 'g' // its records are compressed
	indexBlock = 'i'
)

// A tableRecord is a ref, one move of a ref, or an entry of an index.
type tableRecord struct {
	key          string // a ref's name; for a move also a zero byte and a number that puts the newest first
	deleted      bool
	hash, target string // a ref has one of them
	move         ReflogEntry
	position     int64
}

// reftableRecords returns the records of one type whose keys have a prefix, in order of key.
// It returns false if the repository keeps its refs in files.
func reftableRecords(gitDir string, blockType byte, prefix string) (_ []tableRecord, isReftable bool) {
	dir := filepath.Join(gitDir, "reftable")
	// git deletes the tables that it has merged, after it has replaced the list.
	for range 3 {
		list, err := fsutil.ReadTracked(filepath.Join(dir, "tables.list"))
		if err != nil {
			return nil, false
		}
		if records, err := mergeTables(dir, strings.Fields(string(list)), blockType, prefix); err == nil {
			return records, true
		}
	}
	return nil, true
}

func mergeTables(dir string, names []string, blockType byte, prefix string) (records []tableRecord, _ error) {
	newest := map[string]tableRecord{}
	for _, name := range names {
		file, err := os.Open(filepath.Join(dir, filepath.Base(name)))
		if err != nil {
			return nil, err
		}
		size, _ := file.Seek(0, io.SeekEnd)
		for _, r := range openTable(file, size).find(blockType, prefix) {
			newest[r.key] = r
		}
		file.Close()
	}
	for _, key := range slices.Sorted(maps.Keys(newest)) {
		if !newest[key].deleted {
			records = append(records, newest[key])
		}
	}
	return records, nil
}

// A table is one file of a reftable. One that is damaged has no records from the damage on.
type table struct {
	file                     io.ReaderAt
	end                      int64 // of the last block
	headerSize, blockSize    int64
	hashSize                 int
	refIndex, logs, logIndex int64 // the sections' positions, or 0
}

func openTable(file io.ReaderAt, size int64) table {
	t := table{file: file, end: size, headerSize: 24, hashSize: sha1.Size}
	header := t.read(0, 28)
	if len(header) < 28 || string(header[:4]) != "REFT" || header[4] > 2 {
		return table{}
	}
	if header[4] == 2 { // this version adds the name of the hash function
		t.headerSize = 28
		if string(header[24:]) == "s256" {
			t.hashSize = sha256.Size
		}
	}
	const positions = 5*8 + 4 // and a checksum, after a copy of the header
	footer := t.read(size-positions, positions)
	if len(footer) < positions {
		return table{}
	}
	position := func(n int) int64 { return int64(binary.BigEndian.Uint64(footer[8*n:])) }
	t.end, t.blockSize = size-positions-t.headerSize, uint24(header[5:])
	t.refIndex, t.logs, t.logIndex = position(0), position(3), position(4)
	return t
}

func uint24(b []byte) int64 { return int64(b[0])<<16 | int64(b[1])<<8 | int64(b[2]) }

// read returns up to size bytes.
func (t table) read(at, size int64) []byte {
	if at < 0 || at >= t.end || size <= 0 {
		return nil
	}
	data := make([]byte, min(size, t.end-at))
	n, _ := t.file.ReadAt(data, at)
	return data[:n]
}

func (t table) find(blockType byte, prefix string) (found []tableRecord) {
	at, index := int64(0), t.refIndex
	if blockType == logBlock {
		at, index = t.logs, t.logIndex
	}
	// An index may have several levels, each of which comes after the blocks that it points to.
	for index > 0 {
		at, index = index, 0
		for r := range t.records(at, indexBlock, prefix) {
			if r.position < at {
				at, index = r.position, r.position
			}
			break
		}
	}
	for r := range t.records(at, blockType, prefix) {
		if !strings.HasPrefix(r.key, prefix) {
			break
		}
		found = append(found, r)
	}
	return found
}

// records yields, from a key on, the records of the blocks of one type that start at a position.
func (t table) records(at int64, blockType byte, from string) iter.Seq[tableRecord] {
	return func(yield func(tableRecord) bool) {
		for data, next := t.block(at, blockType); data != nil; data, next = t.block(next, blockType) {
			for d := (recordDecoder{data: data, hashSize: t.hashSize}); len(d.data) > 0; {
				r := d.next(blockType)
				if d.damaged || r.key >= from && !yield(r) {
					return
				}
			}
		}
	}
}

// block returns the records of the block at a position and where the next starts, or nil if it has another type.
func (t table) block(at int64, blockType byte) (records []byte, next int64) {
	start := at + 4
	if at == 0 { // the first block's length counts the file's header
		start += t.headerSize
	}
	head := t.read(start-4, 4)
	if len(head) < 4 || head[0] != blockType {
		return nil, 0
	}
	size := at + uint24(head[1:]) - start
	if blockType == logBlock {
		records, next = t.inflate(start, size)
	} else {
		records, next = t.read(start, size), start+size
		if slices.Equal(t.read(next, 1), []byte{0}) { // it is padded
			next = max(next, at+t.blockSize)
		}
	}
	if len(records) < 2 {
		return nil, 0
	}
	end := len(records) - 2 - 3*int(binary.BigEndian.Uint16(records[len(records)-2:]))
	if end <= 0 {
		return nil, 0
	}
	return records[:end], next
}

// inflate returns the data that is compressed at a position, and where that ends.
func (t table) inflate(at, size int64) (data []byte, end int64) {
	section := io.NewSectionReader(t.file, at, t.end-at)
	buffered := bufio.NewReader(section) // zlib takes from it no more than it needs
	r, err := zlib.NewReader(buffered)
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(r, size+1))
	}
	if err != nil || int64(len(data)) != size {
		return nil, 0
	}
	taken, _ := section.Seek(0, io.SeekCurrent)
	return data, at + taken - int64(buffered.Buffered())
}

// A recordDecoder reads the records of one block.
type recordDecoder struct {
	data     []byte
	hashSize int
	key      string // of the last record
	damaged  bool
}

func (d *recordDecoder) next(blockType byte) tableRecord {
	shared, sizeAndKind := d.number(), d.number()
	if shared > int64(len(d.key)) {
		d.damaged, shared = true, 0
	}
	d.key = d.key[:shared] + string(d.take(sizeAndKind>>3))
	r, kind := tableRecord{key: d.key}, sizeAndKind&7
	if blockType == refBlock {
		d.number() // the update that wrote it
	}
	switch {
	case blockType == indexBlock:
		r.position = d.number()
	case kind == 0:
		r.deleted = true
	case blockType == logBlock:
		r.move.Old, r.move.New = d.hash(), d.hash()
		_, _, _, _ = d.text(), d.text(), d.number(), d.take(2) // name, address, time and time zone
		r.move.Message = strings.TrimSuffix(d.text(), "\n")
	case kind == 1:
		r.hash = d.hash()
	case kind == 2: // an annotated tag, and what it points to
		r.hash, _ = d.hash(), d.hash()
	default:
		r.target = d.text()
	}
	return r
}

func (d *recordDecoder) take(size int64) []byte {
	if size > int64(len(d.data)) {
		d.damaged = true
		return nil
	}
	taken := d.data[:size]
	d.data = d.data[size:]
	return taken
}

// number reads git's own kind of varint: seven bits a byte, the highest first, and one added for each further byte.
func (d *recordDecoder) number() (n int64) {
	for i, b := range d.data[:min(len(d.data), 8)] {
		if n |= int64(b & 0x7f); b < 0x80 {
			d.data = d.data[i+1:]
			return n
		}
		n = (n + 1) << 7
	}
	d.damaged = true
	return 0
}

func (d *recordDecoder) hash() string { return hex.EncodeToString(d.take(int64(d.hashSize))) }
func (d *recordDecoder) text() string { return string(d.take(d.number())) }
