package index

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"sync/atomic"

	"gitmem/internal/index/words"
	"gitmem/internal/lesson"
	"gitmem/rules"
)

// ErrDamaged is wrapped by the error that Err returns for a corrupt cache.
var ErrDamaged = errors.New("the search index is damaged")

const (
	magic = "gitmemix"
	// layoutVersion changes with the layout of any cache file, with what is
	// indexed, and with the way lessons are parsed.
	layoutVersion = 15
	version       = uint32(lesson.KeyCount<<24 | layoutVersion<<16 | rules.TriggersVersion<<8 | words.Version)

	blockSize   = 4096
	trailerSize = len(magic) + 4 + 8 + 8
)

var le = binary.LittleEndian

// An image is the checked content of one cache file:
//
//	payload
//	uint32 CRC-32 of each 4096-byte block of the payload
//	"gitmemix", uint32 version, uint64 id, uint64 payload size
//
// Numbers are little-endian. A block is checked when it is first read, so a
// query pays for what it touches and not for the size of the file. The id
// is random but never zero, and is how a delta names its base.
type image struct {
	id      uint64
	payload []byte
	sums    []byte
	checked []atomic.Uint32 // one bit a block
	damaged atomic.Bool
}

// damage is the panic that carries a failed check up to a deferred guard, so
// that the many small reads in between need no error results.
type damage struct{}

func openImage(data []byte) (*image, error) {
	if len(data) < trailerSize {
		return nil, fmt.Errorf("%w: a file is cut off", ErrDamaged)
	}
	body, trailer := data[:len(data)-trailerSize], data[len(data)-trailerSize:]
	if string(trailer[:8]) != magic || le.Uint32(trailer[8:]) != version {
		return nil, fmt.Errorf("%w: a file is foreign or of another version", ErrDamaged)
	}
	size := le.Uint64(trailer[20:])
	blocks := (size + blockSize - 1) / blockSize
	if size > uint64(len(body)) || size+4*blocks != uint64(len(body)) {
		return nil, fmt.Errorf("%w: a file has the wrong size", ErrDamaged)
	}
	checked := make([]atomic.Uint32, blocks/32+1)
	return &image{id: le.Uint64(trailer[12:]), payload: body[:size], sums: body[size:], checked: checked}, nil
}

// require abandons the current call unless ok.
func (m *image) require(ok bool) {
	if !ok {
		m.damaged.Store(true)
		panic(damage{})
	}
}

// bytes returns n checked bytes of the payload. They alias the mapping.
func (m *image) bytes(offset, n int) []byte {
	m.require(offset >= 0 && n >= 0 && n <= len(m.payload)-offset)
	for block := offset / blockSize; block*blockSize < offset+n; block++ {
		word, bit := &m.checked[block/32], uint32(1)<<(block%32)
		if word.Load()&bit == 0 {
			data := m.payload[block*blockSize : min((block+1)*blockSize, len(m.payload))]
			m.require(crc32.ChecksumIEEE(data) == le.Uint32(m.sums[4*block:]))
			word.Or(bit)
		}
	}
	return m.payload[offset : offset+n]
}

// An imageWriter streams a payload. Write errors surface in finish.
type imageWriter struct {
	out  *bufio.Writer
	size int
	sum  uint32
	sums []byte
}

func newImageWriter(w io.Writer) *imageWriter {
	return &imageWriter{out: bufio.NewWriterSize(w, 64<<10)}
}

func (w *imageWriter) write(data []byte) {
	_, _ = w.out.Write(data)
	for len(data) > 0 {
		n := min(len(data), blockSize-w.size%blockSize)
		w.sum = crc32.Update(w.sum, crc32.IEEETable, data[:n])
		data, w.size = data[n:], w.size+n
		if w.size%blockSize == 0 {
			w.sums, w.sum = le.AppendUint32(w.sums, w.sum), 0
		}
	}
}

func (w *imageWriter) finish() error {
	tail := w.sums
	if w.size%blockSize != 0 {
		tail = le.AppendUint32(tail, w.sum)
	}
	tail = le.AppendUint32(append(tail, magic...), version)
	tail = le.AppendUint64(le.AppendUint64(tail, rand.Uint64()|1), uint64(w.size))
	_, _ = w.out.Write(tail)
	return w.out.Flush()
}

// A decoder reads the varints and counted strings of a record.
type decoder struct {
	from *image
	data []byte
}

func (d *decoder) uint64() uint64 {
	v, n := binary.Uvarint(d.data)
	d.from.require(n > 0)
	d.data = d.data[n:]
	return v
}

// count reads the number of items that follow, each at least a byte long.
func (d *decoder) count() int {
	n := d.uint64()
	d.from.require(n <= uint64(len(d.data)))
	return int(n)
}

func (d *decoder) bytes() []byte {
	n := d.count()
	b := d.data[:n]
	d.data = d.data[n:]
	return b
}

func (d *decoder) string() string { return string(d.bytes()) }

func (d *decoder) strings() []string {
	var list []string
	for range d.count() {
		list = append(list, d.string())
	}
	return list
}

func appendInt(b []byte, n int) []byte { return binary.AppendUvarint(b, uint64(n)) }

func appendString(b []byte, s string) []byte { return append(appendInt(b, len(s)), s...) }

func appendStrings(b []byte, list []string) []byte {
	b = appendInt(b, len(list))
	for _, s := range list {
		b = appendString(b, s)
	}
	return b
}
