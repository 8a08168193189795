package index

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"sync"
)

var errTooLarge = errors.New("the store is too large to index: over a million lessons or 4 GiB")

// A vocabulary numbers the terms of a new segment in order of arrival, which
// gives common terms short varints. It is safe for concurrent use.
type vocabulary struct {
	mu      sync.Mutex
	numbers map[uint64]uint32
}

func (v *vocabulary) number(hash uint64) uint32 {
	v.mu.Lock()
	defer v.mu.Unlock()
	n, ok := v.numbers[hash]
	if !ok {
		n = uint32(len(v.numbers))
		v.numbers[hash] = n
	}
	return n
}

// packedPostings holds a term's postings in under half their final size, which
// is most of a rebuild's memory. Each is a varint of the gap from the last
// document, doubled; plus one if two bytes of counts follow. Without them the
// term is once in the body.
type packedPostings struct {
	data []byte
	last int
}

func (p *packedPostings) add(doc int, c termCount) {
	if gap := 2 * (doc - p.last); c.header == 0 && c.body == 1 {
		p.data = appendInt(p.data, gap)
	} else {
		p.data = append(appendInt(p.data, gap+1), c.header, c.body)
	}
	p.last = doc
}

func (p *packedPostings) unpack(out []byte) []byte {
	for doc, data := 0, p.data; len(data) > 0; {
		gap, n := binary.Uvarint(data)
		header, body := 0, 1
		doc, data = doc+int(gap/2), data[n:]
		if gap%2 == 1 {
			header, body, data = int(data[0]), int(data[1]), data[2:]
		}
		out = le.AppendUint32(out, uint32(newPosting(doc, header, body)))
	}
	return out
}

// A segmentWriter streams records out as they come, and holds only the
// postings in memory.
type segmentWriter struct {
	*imageWriter
	vocabulary *vocabulary
	postings   []packedPostings // by term number
	docRows    []byte
	lengths    []byte

	docs int
	census
}

func newSegmentWriter(w io.Writer) *segmentWriter {
	return &segmentWriter{imageWriter: newImageWriter(w), vocabulary: &vocabulary{numbers: map[uint64]uint32{}}}
}

func (w *segmentWriter) add(d document) {
	readable := 0
	if d.readable {
		readable = 1
	}
	for _, n := range [...]int{w.size, len(d.record), len(d.text), readable} {
		w.docRows = le.AppendUint32(w.docRows, uint32(n))
	}
	w.docRows = le.AppendUint64(le.AppendUint64(w.docRows, d.idKey), d.version)
	w.lengths = le.AppendUint16(w.lengths, uint16(d.length))
	w.write(d.record)
	w.write(d.text)
	for _, c := range d.counts {
		for int(c.term) >= len(w.postings) {
			w.postings = append(w.postings, packedPostings{})
		}
		w.postings[c.term].add(w.docs, c)
	}
	w.docs++
	w.lessons += readable
	w.bodyTerms += d.length
}

// copyLive adds the live documents of an older segment without parsing them again.
func (w *segmentWriter) copyLive(s *segment) {
	hashes := s.termHashes()
	numbers := make([]uint32, len(hashes)) // new number + 1
	var text textBuilder
	for doc := range s.liveDocs() {
		old := s.text(doc)
		for f := range fieldCount {
			for tokens := (decoder{s.image, old.bytes()}); len(tokens.data) > 0; {
				t := token(tokens.uint64())
				s.require(int(t.term()) < len(hashes))
				if numbers[t.term()] == 0 {
					numbers[t.term()] = w.vocabulary.number(hashes[t.term()]) + 1
				}
				text.add(f, t.withTerm(numbers[t.term()]-1))
			}
		}
		row := s.row(doc)
		d := text.finish()
		d.record, d.readable = s.bytes(row.offset(), row.recordSize()), row.readable()
		d.idKey, d.version, d.length = row.idKey(), row.version(), s.length(doc)
		w.add(d)
	}
}

func (w *segmentWriter) finish(l label) error {
	if w.docs > maxDocs || uint64(w.size) > math.MaxUint32 {
		return errTooLarge
	}
	type term struct {
		hash   uint64
		number uint32
	}
	terms := make([]term, 0, len(w.vocabulary.numbers))
	for hash, number := range w.vocabulary.numbers {
		terms = append(terms, term{hash, number})
	}
	slices.SortFunc(terms, func(a, b term) int { return cmp.Compare(a.hash, b.hash) })

	w.postings = append(w.postings, make([]packedPostings, len(terms)-len(w.postings))...)
	dictionary := make([]byte, 0, (len(terms)+1)*termRowSize)
	var total uint32
	var buffer []byte
	for _, t := range terms {
		dictionary = le.AppendUint32(le.AppendUint32(le.AppendUint64(dictionary, t.hash), total), t.number)
		before := len(buffer)
		buffer = w.postings[t.number].unpack(buffer)
		total += uint32(len(buffer)-before) / 4
		if len(buffer) >= blockSize {
			w.write(buffer)
			buffer = buffer[:0]
		}
	}
	w.write(buffer)
	w.write(le.AppendUint32(le.AppendUint32(le.AppendUint64(dictionary, 0), total), 0))
	w.write(w.docRows)
	w.write(w.lengths)
	tail := appendCensus(appendString(nil, l.revision), w.census)
	tail = appendCensus(binary.AppendUvarint(tail, l.baseID), l.base)
	for _, n := range [...]int{int(total), len(terms), w.docs, len(tail)} {
		tail = le.AppendUint32(tail, uint32(n))
	}
	w.write(tail)
	return w.imageWriter.finish()
}
