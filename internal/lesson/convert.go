package lesson

import (
	"bytes"
	"strings"

	"gitmem/internal/textutil"

	"golang.org/x/text/encoding/unicode"
)

// Converted returns in UTF-8 a committed file that is UTF-16 without a byte order mark,
// and false for any other. Such a file is refused today, but earlier releases committed it.
// Every clone gets the same bytes, so their conversions merge.
func Converted(data []byte) ([]byte, bool) {
	if len(data)%2 != 0 || bytes.IndexByte(data, 0) < 0 || !strings.Contains(textutil.FromBytes(data), "\x00") {
		return data, false
	}
	// In any script, spaces, line ends and dashes have a zero byte on one side.
	order, balance := unicode.LittleEndian, 0
	for i := 0; i < len(data); i += 2 {
		if data[i] == 0 && data[i+1] < 0x7F {
			balance++
		} else if data[i+1] == 0 && data[i] < 0x7F {
			balance--
		}
	}
	if balance > 0 {
		order = unicode.BigEndian
	}
	// The test is that of those releases: a stray zero in 8-bit text is damage, and no reason to make ideographs of it.
	const sample, oneIn = 2048, 50
	if max(balance, -balance) < max(2, min(len(data)/2, sample)/oneIn) {
		return data, false
	}
	text, err := unicode.UTF16(order, unicode.IgnoreBOM).NewDecoder().Bytes(data)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return data, false
	}
	return text, true
}
