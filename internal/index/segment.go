package index

import (
	"iter"
	"math/bits"
	"slices"
	"sort"
	"sync/atomic"

	"gitmem/internal/fsutil"
)

const (
	termRowSize = 16
	docRowSize  = 32
	footerSize  = 16

	// recordsResident is how many records are read before their pages are let go.
	recordsResident = 128

	maxDocs = 1 << 20 // a posting has 20 bits for the document
)

// A segment is an immutable inverted index over some lessons, which it numbers
// from zero as documents. The payload of its image is:
//
//	records     for each document, its record (record.go) and its text (document.go)
//	postings    uint32s, for each term in the order of the dictionary, by document
//	dictionary  rows of uint64 term hash, uint32 first posting, uint32 term number,
//	            sorted by hash; one more row ends the last term's postings
//	documents   rows of uint32 offset, record size, text size and readable (0 or 1),
//	            uint64 hash of the id, uint64 hash of the version
//	lengths     for each document, the uint16 number of terms in its body
//	label       the revision; the segment's census; the id of its base, or zero; the
//	            base's census. A census is the varint counts of lessons and body terms,
//	            and the counted gaps between dead documents
//	footer      uint32 counts of postings, terms and documents, and size of the label
//
// Look-ups by id, name, path and so on are terms too, under keys that no text
// can give (keys.go).
type segment struct {
	*image
	file  *fsutil.Mapped
	reads atomic.Int32 // of records

	terms, docs                                   int
	postingsAt, dictionaryAt, docRowsAt, lengthAt int

	label  label
	census // changes while the file does not
}

// A census says which of a segment's documents count.
type census struct {
	dead      []uint32 // sorted documents that were deleted or replaced
	lessons   int      // live documents that are readable lessons
	bodyTerms int      // the sum of their lengths
}

// A label says what a segment is the index of.
type label struct {
	revision string
	// For a delta: its base, and what is left of that at this revision.
	baseID uint64
	base   census
}

func appendCensus(b []byte, c census) []byte {
	b = appendInt(appendInt(appendInt(b, c.lessons), c.bodyTerms), len(c.dead))
	var last uint32
	for _, doc := range c.dead {
		b, last = appendInt(b, int(doc-last)), doc
	}
	return b
}

func (d *decoder) census() census {
	c := census{lessons: int(d.uint64()), bodyTerms: int(d.uint64())}
	var doc uint32
	for range d.count() {
		doc += uint32(d.uint64())
		c.dead = append(c.dead, doc)
	}
	return c
}

func openSegmentFile(path string) (*segment, error) {
	file, err := fsutil.OpenMapped(path)
	if err != nil {
		return nil, err
	}
	return openSegment(file)
}

// openSegment takes over the file, and closes it if it is no segment.
func openSegment(file *fsutil.Mapped) (*segment, error) {
	s := &segment{file: file}
	err := guarded(func() (err error) {
		if s.image, err = openImage(file.Data); err != nil {
			return err
		}
		end := len(s.payload) - footerSize
		footer := s.bytes(end, footerSize)
		s.terms, s.docs = int(le.Uint32(footer[4:])), int(le.Uint32(footer[8:]))
		labelAt := end - int(le.Uint32(footer[12:]))
		s.lengthAt = labelAt - 2*s.docs
		s.docRowsAt = s.lengthAt - docRowSize*s.docs
		s.dictionaryAt = s.docRowsAt - termRowSize*(s.terms+1)
		s.postingsAt = s.dictionaryAt - 4*int(le.Uint32(footer))
		d := decoder{s.image, s.bytes(labelAt, end-labelAt)}
		s.label.revision, s.census, s.label.baseID, s.label.base = d.string(), d.census(), d.uint64(), d.census()
		s.require(s.postingsAt >= 0 && s.docs <= maxDocs && s.dead == nil)
		return nil
	})
	if err != nil {
		file.Close()
		return nil, err
	}
	return s, nil
}

func (s *segment) close() {
	if s != nil {
		s.file.Close()
	}
}

// A posting says that a document holds a term: 20 bits of document, 5 of
// weighted count in the header fields and 7 of count in the body.
type posting uint32

func newPosting(doc, header, body int) posting {
	return posting(doc<<12 | min(header, 31)<<7 | min(body, 127))
}

func (p posting) doc() int    { return int(p >> 12) }
func (p posting) header() int { return int(p >> 7 & 31) }
func (p posting) body() int   { return int(p & 127) }

// A termRow is a dictionary entry. The zero value is a term that is absent.
type termRow struct {
	number       uint32
	first, count int
}

// find looks a term up. Hashes are spread evenly, so interpolation lands within
// a block or two of the row, where bisection would read a dozen.
func (s *segment) find(hash uint64) termRow {
	low, high := 0, s.terms
	lowHash, highHash := uint64(0), ^uint64(0)
	for probes := 0; low < high; probes++ {
		at := (low + high) / 2
		if probes < 8 && hash < highHash {
			upper, lower := bits.Mul64(hash-lowHash, uint64(high-low))
			step, _ := bits.Div64(upper, lower, highHash-lowHash)
			at = low + int(step)
		}
		row := s.bytes(s.dictionaryAt+at*termRowSize, 2*termRowSize)
		switch found := le.Uint64(row); {
		case found < hash:
			low, lowHash = at+1, found
		case found > hash:
			high, highHash = at, found
		default:
			first, next := int(le.Uint32(row[8:])), int(le.Uint32(row[termRowSize+8:]))
			return termRow{number: le.Uint32(row[12:]), first: first, count: next - first}
		}
	}
	return termRow{}
}

// A postingList is the postings of one term, dead documents included.
type postingList []byte

func (l postingList) len() int         { return len(l) / 4 }
func (l postingList) at(i int) posting { return posting(le.Uint32(l[4*i:])) }

func (l postingList) has(doc int) bool {
	_, found := sort.Find(l.len(), func(i int) int { return doc - l.at(i).doc() })
	return found
}

func (s *segment) postings(row termRow) postingList {
	return s.bytes(s.postingsAt+4*row.first, 4*row.count)
}

// liveCount is the number of live documents with a term. It must be exact, or
// scores would depend on the history of the cache.
func (s *segment) liveCount(row termRow) int {
	if len(s.dead) == 0 || row.count == 0 {
		return row.count
	}
	list, n := s.postings(row), row.count
	if len(s.dead) < row.count {
		for _, doc := range s.dead {
			if list.has(int(doc)) {
				n--
			}
		}
		return n
	}
	for i := range list.len() {
		if s.isDead(list.at(i).doc()) {
			n--
		}
	}
	return n
}

// docsWith returns the live documents filed under a key.
func (s *segment) docsWith(key uint64) []int {
	var docs []int
	list := s.postings(s.find(key))
	for i := range list.len() {
		doc := list.at(i).doc()
		s.require(doc < s.docs)
		if !s.isDead(doc) {
			docs = append(docs, doc)
		}
	}
	return docs
}

func (s *segment) isDead(doc int) bool {
	_, found := slices.BinarySearch(s.dead, uint32(doc))
	return found
}

func (s *segment) live() int { return s.docs - len(s.dead) }

func (s *segment) liveDocs() iter.Seq[int] {
	return func(yield func(int) bool) {
		for doc := range s.docs {
			if !s.isDead(doc) && !yield(doc) {
				return
			}
		}
	}
}

// kill marks live documents as deleted or replaced.
func (s *segment) kill(docs []int) {
	for _, doc := range docs {
		s.dead = append(s.dead, uint32(doc))
		if s.row(doc).readable() {
			s.lessons--
			s.bodyTerms -= s.length(doc)
		}
	}
	slices.Sort(s.dead)
}

type docRow []byte

func (r docRow) offset() int     { return int(le.Uint32(r)) }
func (r docRow) recordSize() int { return int(le.Uint32(r[4:])) }
func (r docRow) textSize() int   { return int(le.Uint32(r[8:])) }
func (r docRow) readable() bool  { return le.Uint32(r[12:]) == 1 }
func (r docRow) idKey() uint64   { return le.Uint64(r[16:]) }
func (r docRow) version() uint64 { return le.Uint64(r[24:]) }

func (s *segment) row(doc int) docRow {
	s.require(doc < s.docs)
	return s.bytes(s.docRowsAt+doc*docRowSize, docRowSize)
}

func (s *segment) length(doc int) int { return int(le.Uint16(s.bytes(s.lengthAt+2*doc, 2))) }

func (s *segment) record(doc int) record {
	// The system maps many pages for each that is touched, so a thousand
	// scattered records would count as most of the file in resident memory.
	if s.reads.Add(1)%recordsResident == 0 {
		s.file.Release(s.postingsAt)
	}
	row := s.row(doc)
	return decodeRecord(decoder{s.image, s.bytes(row.offset(), row.recordSize())})
}

func (s *segment) text(doc int) decoder {
	row := s.row(doc)
	return decoder{s.image, s.bytes(row.offset()+row.recordSize(), row.textSize())}
}

// termHashes maps the segment's term numbers back to hashes.
func (s *segment) termHashes() []uint64 {
	hashes := make([]uint64, s.terms)
	for row := range slices.Chunk(s.bytes(s.dictionaryAt, s.terms*termRowSize), termRowSize) {
		number := int(le.Uint32(row[12:]))
		s.require(number < s.terms)
		hashes[number] = le.Uint64(row)
	}
	return hashes
}
