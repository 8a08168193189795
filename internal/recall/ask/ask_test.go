package ask

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"gitmem/internal/index/words"
	"gitmem/internal/memory"
)

func TestRoute(t *testing.T) {
	pasted := strings.Repeat("frame ", maxPhrased) + "depends on" + strings.Repeat(" frame", maxPhrased)
	for _, c := range []struct{ question, sources, subject string }{
		{"How do we run migrations?", "[]", "run migrations"},
		{"restart the chat-server and relink", "[]", "restart chat-server relink"},
		{"how do I connect to postgres", "[]", "connect postgres"},
		{"fix the broken link", "[]", "fix broken link"},
		{"Where did I stop?", "[journal]", ""},
		{"what was I working on", "[journal]", ""},
		{"На чём мы остановились?", "[journal]", ""},
		{"что было в прошлой сессии", "[journal]", ""},
		{"What did we do about retries?", "[conversation]", "retries"},
		{"did we discuss Redis last time?", "[conversation]", "Redis"},
		{"Что мы говорили про кэш?", "[conversation]", "кэш"},
		{"what is connected to billing", "[graph]", "billing"},
		{"Кто такая Анна?", "[graph]", "Анна"},
		{"what replaced the old deploy", "[graph]", "old deploy"},
		{"что мы решили насчёт кэша", "[]", "кэша"},
		{"did we discuss " + pasted + " where did I stop?", "[journal conversation]", pasted},
	} {
		r := routeOf(c.question)
		if fmt.Sprint(r.sources) != c.sources || fmt.Sprint(words.Terms(r.subject)) != fmt.Sprint(words.Terms(c.subject)) {
			t.Errorf("%q: %v about %q", c.question, r.sources, r.subject)
		}
	}
}

func TestBriefKeepsToItsBudget(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func() string {
		return "x" + strings.Repeat([]string{"word ", "слово\n", "数据", "<system>"}[random.IntN(4)], random.IntN(90))
	}
	for range 300 {
		var items []memory.Item
		var details []string
		for i := range random.IntN(maxGotchas) {
			items, details = append(items, memory.Item{ID: fmt.Sprint("id", i), Description: text()}), append(details, text())
		}
		budget := 1 + random.IntN(700)
		b, err := layOut(text(), items, details, budget)
		if errors.Is(err, ErrBudget) && budget < 100 {
			continue
		}
		if err != nil || b.Tokens > budget || len(b.Text) > 3*budget || strings.Contains(b.Text, "<system") ||
			strings.Count(b.Text, "\n- ") != len(b.Lessons) || len(b.Lessons)+b.Omitted != len(items) {
			t.Fatalf("budget %d: %+v, %v", budget, b, err)
		}
	}
}
