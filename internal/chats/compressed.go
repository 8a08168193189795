package chats

import (
	"errors"
	"io"
	"io/fs"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// compressedSuffix ends the name of a transcript that its client has packed, as Codex does old ones.
const compressedSuffix = ".zst"

func isTranscriptName(path string) bool {
	return strings.HasSuffix(strings.TrimSuffix(path, compressedSuffix), ".jsonl")
}

// maxUnpacked stops a small file that unpacks without end.
const maxUnpacked = 4 << 30

// An unpacker reads a compressed transcript, and names the file in its errors.
type unpacker struct {
	path    string
	decoder *zstd.Decoder
	read    int64
}

func newUnpacker(path string, in io.Reader) (*unpacker, error) {
	decoder, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
	return &unpacker{path: path, decoder: decoder}, err
}

func (u *unpacker) Read(p []byte) (int, error) {
	n, err := u.decoder.Read(p)
	u.read += int64(n)
	if u.read > maxUnpacked {
		err = zstd.ErrDecoderSizeExceeded
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = &fs.PathError{Op: "unpack", Path: u.path, Err: err}
	}
	return n, err
}
