package rules

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// The quick ways through a text must give what the plain ones do.
func FuzzTextForms(f *testing.F) {
	for _, seed := range []string{
		"", "@AZ[`az{ MIXED case of More Than Eight Bytes", "a — b → ЁЖ İ ſ AND MORE ASCII", "cafe\u0301 \u212b \u1100\u1161",
		"it’s\u00a0so", "\uac00\u11a8", "caf\xe9", "\u2000\u0958",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		normal := strings.NewReplacer("’", "'", "\u00a0", " ").Replace(norm.NFC.String(strings.ToValidUTF8(s, "\ufffd")))
		folded := strings.Map(func(r rune) rune {
			if lower := unicode.ToLower(unicode.ToUpper(r)); utf8.RuneLen(lower) == utf8.RuneLen(r) {
				return lower
			}
			return r
		}, normal)
		subject := &text{original: s}
		if subject.normal() != normal || subject.folded() != strings.ReplaceAll(folded, "ё", "е") {
			t.Fatalf("%q has the forms %q and %q", s, subject.normal(), subject.folded())
		}
		for at := range len(normal) {
			if part := subject.folded()[at:min(at+6, len(normal))]; !subject.mayHave(part) {
				t.Errorf("%q is said to lack %q", s, part)
			}
		}
	})
}

func TestTrigramsRuleOutWhatATextLacks(t *testing.T) {
	if trigramsOf(strings.Repeat("const now = clock.now();\n", 40)).hasAllOf("legacy(") {
		t.Error("a needle that shares no trigram with the text was let through")
	}
}
