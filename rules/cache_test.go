package rules

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestDamagedCacheIsAnError(t *testing.T) {
	data, _ := compile(example).MarshalBinary()
	for i := range data {
		flipped := slices.Clone(data)
		flipped[i] ^= 0x10
		if new(Set).UnmarshalBinary(flipped) == nil || new(Set).UnmarshalBinary(data[:i]) == nil {
			t.Fatalf("damage at byte %d went unnoticed", i)
		}
	}
}

// FuzzCache mends the checksum, so that the decoder itself meets the damage.
func FuzzCache(f *testing.F) {
	data, _ := compile(example).MarshalBinary()
	f.Add(data[:len(data)-checksumSize])
	f.Fuzz(func(t *testing.T, body []byte) {
		var set Set
		if set.UnmarshalBinary(binary.BigEndian.AppendUint64(body, checksum(body, set.Settings.table()))) != nil {
			return
		}
		if again := reload(t, &set); !reflect.DeepEqual(again, &set) {
			t.Error("a loaded set changed on its second trip")
		}
		checkFirings(t, &set, About(Command, "git push --force я"))
	})
}

func fiftyRules() string {
	var text strings.Builder
	for n := range 50 {
		fmt.Fprintf(&text, "rule \"r%d\" {\n  on edit \"pkg%[1]d/**\"\n  on command /\\btool%[1]d\\b.*--force/\n  show \"Mind package %[1]d.\"\n}\n", n)
	}
	return text.String()
}

func BenchmarkCompile50(b *testing.B) {
	text := fiftyRules()
	for b.Loop() {
		compile(text)
	}
}

func BenchmarkLoadAndMatch50(b *testing.B) {
	data, _ := compile(fiftyRules()).MarshalBinary()
	for b.Loop() {
		var set Set
		if err := set.UnmarshalBinary(data); err != nil || len(set.Match(About(Edit, "pkg7/a.go"))) != 1 || set.Match(About(Command, "go test")) != nil {
			b.Fatal("wrong answer", err)
		}
	}
}
