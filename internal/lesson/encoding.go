package lesson

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const bom = "\uFEFF"

// An encoding is how a file was saved, so that it can be saved the same way.
type encoding struct {
	utf16 bool
	big   bool // UTF-16 with the high byte first
	bom   bool
}

// Decode returns a file's text as UTF-8 with LF line ends and no byte order
// mark. It reads UTF-8 and UTF-16; anything else is a *Problem without a File.
func Decode(data []byte) (string, error) {
	text, _, problem := decode(data)
	if problem != nil {
		return "", problem
	}
	return toLF(text), nil
}

// decode keeps line ends as they are.
func decode(data []byte) (string, encoding, *Problem) {
	enc := sniff(data)
	text := string(data)
	if enc.utf16 {
		var problem *Problem
		text, problem = decodeUTF16(data, enc.order())
		if problem != nil {
			return "", enc, problem
		}
	}
	text, enc.bom = strings.CutPrefix(text, bom)
	if i := strings.IndexByte(text, 0); i >= 0 {
		return "", enc, &Problem{Line: lineAt(text, i), Cause: "binary data, not text"}
	}
	if !utf8.ValidString(text) {
		i := 0
		for {
			r, size := utf8.DecodeRuneInString(text[i:])
			if r == utf8.RuneError && size == 1 {
				break
			}
			i += size
		}
		cause := fmt.Sprintf("byte 0x%02X is not valid UTF-8; save the file as UTF-8", text[i])
		return "", enc, &Problem{Line: lineAt(text, i), Cause: cause}
	}
	return text, enc, nil
}

// sniff tells UTF-16 without a mark by its spaces, line ends and dashes, which
// have a zero byte on one side, whatever the script around them.
func sniff(data []byte) encoding {
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}):
		return encoding{utf16: true}
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}):
		return encoding{utf16: true, big: true}
	}
	sample := data[:min(len(data), 4096)]
	if len(data)%2 != 0 || bytes.IndexByte(sample, 0) < 0 {
		return encoding{}
	}
	var little, big int
	for i := 0; i < len(sample); i += 2 {
		switch a, b := sample[i], sample[i+1]; {
		case b == 0 && isTextByte(a):
			little++
		case a == 0 && isTextByte(b):
			big++
		}
	}
	// A stray NUL in 8-bit text is damage, and must not turn it into ideographs.
	if n := max(little, big); n < 2 || n*50 < len(sample)/2 || n < 4*min(little, big) {
		return encoding{}
	}
	return encoding{utf16: true, big: big > little}
}

func isTextByte(c byte) bool {
	return c >= ' ' && c < 0x7F || c == '\n' || c == '\r' || c == '\t'
}

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

func (e encoding) order() byteOrder {
	if e.big {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

func decodeUTF16(data []byte, order byteOrder) (string, *Problem) {
	var text strings.Builder
	fail := func(cause string) (string, *Problem) {
		return "", &Problem{Line: lineAt(text.String(), text.Len()), Cause: cause}
	}
	for ; len(data) >= 2; data = data[2:] {
		r := rune(order.Uint16(data))
		if utf16.IsSurrogate(r) {
			if len(data) < 4 {
				break
			}
			data = data[2:]
			r = utf16.DecodeRune(r, rune(order.Uint16(data)))
			if r == utf8.RuneError {
				return fail("not valid UTF-16; save the file as UTF-8")
			}
		}
		text.WriteRune(r)
	}
	if len(data) > 0 {
		return fail("UTF-16 text is cut off in the middle of a character")
	}
	return text.String(), nil
}

func (e encoding) encode(text string) []byte {
	if e.bom {
		text = bom + text
	}
	if !e.utf16 {
		return []byte(text)
	}
	data := make([]byte, 0, 2*len(text))
	for _, unit := range utf16.Encode([]rune(text)) {
		data = e.order().AppendUint16(data, unit)
	}
	return data
}

func toLF(text string) string {
	if strings.IndexByte(text, '\r') < 0 {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// lineAt returns the number of the line that holds a byte offset.
func lineAt(text string, offset int) int {
	return strings.Count(toLF(text[:offset]), "\n") + 1
}
