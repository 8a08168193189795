package chats

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"gitmem/internal/textutil"
)

// A lineReader reads lines of any length in bounded memory.
type lineReader struct {
	in  *bufio.Reader
	buf []byte
}

// next returns the next line, valid until the following call, and the bytes
// it took up. A line over maxLine comes back empty. The error is io.EOF when
// the line has no end, and then size may be zero.
func (r *lineReader) next() (line []byte, size int64, err error) {
	r.buf = r.buf[:0]
	for {
		part, err := r.in.ReadSlice('\n')
		size += int64(len(part))
		if size <= maxLine {
			r.buf = append(r.buf, part...)
		} else {
			r.buf = r.buf[:0]
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.TrimSpace(bytes.TrimPrefix(r.buf, []byte(textutil.BOM))), size, err
		}
	}
}

func (r *lineReader) reset(in io.Reader) {
	if r.in == nil {
		r.in = bufio.NewReaderSize(in, 256<<10)
	}
	r.in.Reset(in)
}
