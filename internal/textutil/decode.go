package textutil

import (
	"bufio"
	"bytes"
	"errors"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// BOM is the byte order mark in UTF-8, for those who write a file back as they found it.
const BOM = "\uFEFF"

// FromBytes returns the text of a file that people save: UTF-8, or UTF-16 if a byte
// order mark says so. The mark is dropped. Bytes that are not UTF-8 stay as they are.
func FromBytes(data []byte) string {
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), string(data)) // neither decoder fails
	return text
}

// ToLF returns a text with "\n" for every "\r\n" and "\r".
func ToLF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// Readable returns any file's content as valid UTF-8 with "\n" line ends, to be shown or searched.
func Readable(data []byte) string { return strings.ToValidUTF8(ToLF(FromBytes(data)), "\uFFFD") }

// ReadLine returns the next line of a stream, without a byte order mark or white space at its ends, and
// the number of bytes that it took up. A line over limit comes back empty, and is never held in memory.
// The error is io.EOF if the line has no end, and then size may be zero.
func ReadLine(in *bufio.Reader, limit int64) (line []byte, size int64, err error) {
	for {
		part, err := in.ReadSlice('\n')
		size += int64(len(part))
		line = append(line, part...)
		if size > limit {
			line = line[:0]
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.TrimSpace(bytes.TrimPrefix(line, []byte(BOM))), size, err
		}
	}
}
