package store

import (
	"bytes"
	"compress/zlib"
	"context"
	"encoding/binary"
	"encoding/hex"
	"slices"

	"gitmem/internal/git"
)

// A pack collects new objects so that one git process can check and store
// them all, however many there are and whichever hash the repository uses.
// The format is git's: "PACK", version, count, the objects, a checksum.
type pack struct {
	format  objectFormat
	names   map[string]bool
	bases   map[string]deltaBase // its trees
	objects bytes.Buffer
	size    int // of the objects once they are unpacked
	zip     *zlib.Writer
	// trees makes its trees, and the top trees of its commits, readable before it is stored.
	trees map[string]tree
}

// A deltaBase is an object that later ones may be given as changes to.
type deltaBase struct {
	data  []byte
	depth int // how many deltas it is from a whole object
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

const (
	// deltaCode stands in place of the kind for an object that is given as a delta.
	deltaCode = 7
	// longestChain is git's own limit on deltas of deltas.
	longestChain = 50
	// looseLimit is the most objects worth a file and a sync each.
	looseLimit = 32
)

func newPack(f objectFormat) *pack {
	return &pack{format: f, names: map[string]bool{}, bases: map[string]deltaBase{}, trees: map[string]tree{}}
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
	if !p.names[name] {
		p.names[name], p.size = true, p.size+len(data)
		p.write(kind.code, nil, data)
	}
	return name
}

// addTree is add for a tree that was made from the one named base. If that is in
// the pack too, only the difference is kept. Otherwise each commit of a rewrite
// would cost git as much as the whole folder.
func (p *pack) addTree(t tree, base string) string {
	data := t.encode()
	name := p.format.name(treeObject.name, data)
	if p.names[name] {
		return name
	}
	p.names[name], p.trees[name], p.size = true, t, p.size+len(data)
	old, hasBase := p.bases[base]
	if !hasBase || old.depth == longestChain {
		p.bases[name] = deltaBase{data, 0}
		p.write(treeObject.code, nil, data)
		return name
	}
	rawBase, _ := hex.DecodeString(base)
	p.bases[name] = deltaBase{data, old.depth + 1}
	p.write(deltaCode, rawBase, delta(old.data, data))
	return name
}

// delta gives data as git's instructions: copy the start of base, insert what
// differs, copy its end. One commit seldom changes a folder in two places.
func delta(base, data []byte) []byte {
	const copyOp, longestCopy, longestInsert = 0xff, 1<<24 - 1, 0x7f
	const step = 64 // comparing byte by byte would take longer than hashing
	start, end := 0, 0
	for start+step <= min(len(base), len(data), longestCopy) && bytes.Equal(base[start:][:step], data[start:][:step]) {
		start += step
	}
	for end+step <= min(len(base)-start, len(data)-start, longestCopy) && bytes.Equal(base[len(base)-end-step:][:step], data[len(data)-end-step:][:step]) {
		end += step
	}
	ops := binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(base))), uint64(len(data)))
	copyFrom := func(offset, size int) {
		if size > 0 {
			ops = binary.LittleEndian.AppendUint32(append(ops, copyOp), uint32(offset))
			ops = append(ops, byte(size), byte(size>>8), byte(size>>16))
		}
	}
	copyFrom(0, start)
	for piece := range slices.Chunk(data[start:len(data)-end], longestInsert) {
		ops = append(append(ops, byte(len(piece))), piece...)
	}
	copyFrom(len(base)-end, end)
	return ops
}

// write appends one object. base is the raw name of the one that a delta applies to.
func (p *pack) write(code byte, base, data []byte) {
	// The header holds the kind and four bits of the size, then seven bits a byte.
	next, size := code<<4|byte(len(data)&0x0f), len(data)>>4
	for ; size > 0; size >>= 7 {
		p.objects.WriteByte(next | 0x80)
		next = byte(size & 0x7f)
	}
	p.objects.WriteByte(next)
	p.objects.Write(base)

	if p.zip == nil {
		// git compresses at its next gc.
		p.zip, _ = zlib.NewWriterLevel(nil, zlib.NoCompression)
	}
	p.zip.Reset(&p.objects)
	_, _ = p.zip.Write(data) // writing to memory cannot fail
	_ = p.zip.Close()
}

func (p *pack) store(ctx context.Context, h *history) error {
	if len(p.names) == 0 {
		return nil
	}
	data := binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(len(p.names)))
	data = append(data, p.objects.Bytes()...)
	sum := p.format.newHash()
	sum.Write(data)
	// Compressing the tree of a large folder would take longer than all the rest of a write.
	runner, args := h.git, []string{"unpack-objects", "-q"}
	runner.Config = append(slices.Clone(runner.Config), git.Setting{Key: "core.looseCompression", Value: "0"})
	if len(p.names) > looseLimit {
		args = []string{"index-pack", "--stdin"}
		defer h.objects.close()
	}
	_, err := runner.Run(ctx, sum.Sum(data), args...)
	return err
}
