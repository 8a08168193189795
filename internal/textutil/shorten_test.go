package textutil

import (
	"strings"
	"testing"
)

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "",
		" a\r\n\tb ":                        "a b",
		"пять!":                             "пять!",
		"шесть!":                            "шест…",
		"a" + strings.Repeat(" ", 38) + "я": "a я",
	} {
		if got := Shorten(text, 5); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestBytes(t *testing.T) {
	for limit, want := range []string{"…", "…", "д…", "д…", "да"} {
		if got := ShortenBytes("да", limit); got != want {
			t.Errorf("%d bytes: %q, want %q", limit, got, want)
		}
	}
}
