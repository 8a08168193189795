package words

import (
	"slices"
	"strings"
	"testing"
)

func TestDetect(t *testing.T) {
	for text, want := range map[string]string{
		"hay que cambiar el color del botón":             "es",
		"não edite uma migração que já foi aplicada":     "pt",
		"il faut vider le cache avant de déployer":       "fr",
		"Die Migration darf nicht mehr geändert werden":  "de",
		"non modificare mai una migrazione già eseguita": "it",
		"de cache moet je niet zelf leegmaken":           "nl",
		"Işık teması için renkler ayrı dosyada":          "tr",
		"nie można tego zmienić bez testów":              "pl",
		"треба оновити це після релізу":                  "uk",
		"why does the worker die, is it the MIT build?":  "",
		"pros and cons of the DER encoding":              "",
		"run /usr/bin/env in the os package":             "",
		"the café is closed":                             "",
		"поправь миграцию, пожалуйста":                   "",
	} {
		if got := Detect(text).String(); got != want {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}

func TestEveryFunctionWordCanBeFound(t *testing.T) {
	for line := range strings.Lines(grammarText) {
		for _, word := range strings.Fields(line)[1:] {
			if line[0] != '#' && grammarOf(grammarForm(word)) == 0 {
				t.Errorf("%q of %s is not found", word, line[:2])
			}
		}
	}
}

func TestDotlessI(t *testing.T) {
	for _, spelling := range []string{"Işık", "IŞIK", "isik", "İşik"} {
		if got := Terms(spelling); !slices.Equal(got, Terms("ışık")) {
			t.Errorf("%s gives %q", spelling, got)
		}
	}
}
