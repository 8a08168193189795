package words

import (
	"slices"
	"testing"
)

func TestLoans(t *testing.T) {
	for russian, english := range map[string]string{
		"скиллы": "skill", "статуслайне": "statusline", "воркера": "workers", "снапшот": "snapshot", "сокеты": "socket",
		"фоллбэк": "fallback", "инстансов": "instance", "триггер": "trigger", "редис": "Redis", "бандла": "bundle",
	} {
		if got := Loans(Terms(russian)[0]); !slices.Contains(got, Terms(english)[0]) {
			t.Errorf("%s gives %q, without %s", russian, got, english)
		}
	}
	for _, word := range []string{"дом", "защита", "socket", "数据", "ёлка4"} {
		if got := Loans(Terms(word)[0]); got != nil {
			t.Errorf("%s gives %q", word, got)
		}
	}
}

func BenchmarkLoans(b *testing.B) {
	for b.Loop() {
		Loans("статуслайн")
	}
}
