package store

import (
	"bytes"
	"compress/zlib"
	"context"
	"encoding/binary"
)

// A pack collects new objects so that one git process can check and store
// them all, however many there are and whichever hash the repository uses.
// The format is git's: "PACK", version, count, the objects, a checksum.
type pack struct {
	format  objectFormat
	names   map[string]bool
	objects bytes.Buffer
	zip     *zlib.Writer
	// trees makes its trees, and the top trees of its commits, readable before it is stored.
	trees map[string]tree
}

type objectKind struct {
	name string
	code byte
}

var (
	commitObject = objectKind{"commit", 1}
	treeObject   = objectKind{"tree", 2}
	blobObject   = objectKind{"blob", 3}
)

// looseLimit is the most objects worth a file and a sync each.
const looseLimit = 32

func newPack(f objectFormat) *pack {
	return &pack{format: f, names: map[string]bool{}, trees: map[string]tree{}}
}

// treesOver returns a reader of trees that looks in the pack, and then in h.
func (p *pack) treesOver(h *history) func(hash string) (tree, error) {
	return func(hash string) (tree, error) {
		if t, here := p.trees[hash]; here {
			return t, nil
		}
		return h.tree(hash)
	}
}

// add returns the object's name.
func (p *pack) add(kind objectKind, data []byte) string {
	name := p.format.name(kind.name, data)
	if p.names[name] {
		return name
	}
	p.names[name] = true

	// The header holds the kind and four bits of the size, then seven bits a byte.
	next, size := kind.code<<4|byte(len(data)&0x0f), len(data)>>4
	for ; size > 0; size >>= 7 {
		p.objects.WriteByte(next | 0x80)
		next = byte(size & 0x7f)
	}
	p.objects.WriteByte(next)

	if p.zip == nil {
		// git compresses loose objects itself, and packs at its next gc.
		p.zip, _ = zlib.NewWriterLevel(nil, zlib.NoCompression)
	}
	p.zip.Reset(&p.objects)
	_, _ = p.zip.Write(data) // writing to memory cannot fail
	_ = p.zip.Close()
	return name
}

func (p *pack) store(ctx context.Context, h *history) error {
	if len(p.names) == 0 {
		return nil
	}
	data := binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(len(p.names)))
	data = append(data, p.objects.Bytes()...)
	sum := p.format.newHash()
	sum.Write(data)
	args := []string{"unpack-objects", "-q"}
	if len(p.names) > looseLimit {
		args = []string{"index-pack", "--stdin"}
		defer h.objects.close()
	}
	_, err := h.git.Run(ctx, sum.Sum(data), args...)
	return err
}
