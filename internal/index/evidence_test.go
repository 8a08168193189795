package index

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func strength(t *testing.T, q Query, ix *Index) float64 {
	t.Helper()
	hits := Search(q, ix)
	if len(hits) == 0 {
		t.Fatalf("%q finds nothing", q.Text)
	}
	return hits[0].Strength
}

func TestCommonWordsAreNoEvidence(t *testing.T) {
	ix := build(t, append(filler(30), "a", note("Update the file before you run the code", "x"), "b", note("Vacuum the ledger before you reindex the shard", "x"))...)
	if common, rare := shown("update the file", ix), shown("vacuum the ledger", ix); common != nil || !slices.Equal(rare, []string{"b"}) {
		t.Errorf("common words show %q, and rare ones %q", common, rare)
	}
}

func TestPastedTextCountsLess(t *testing.T) {
	ix := build(t, "cron", note("Cron jobs run in UTC", "x"), "webpack", note("Webpack chunk hashes change with the loader order", "x"))
	const log = "```\nwebpack: emitted chunk with hash 1f2e\nloader finished\n```\n"
	if got := shown(log+"Why is the cron job late?", ix); !slices.Equal(got, []string{"cron"}) {
		t.Errorf("beside a question, shown %q", got)
	}
	if got := shown(log, ix); !slices.Equal(got, []string{"webpack"}) {
		t.Errorf("alone, shown %q", got)
	}
}

func TestLastAnswerSupportsButDoesNotRecall(t *testing.T) {
	ix := build(t, append(filler(30), "tunnel", note("The ngrok tunnel drops webhook signatures", "x"))...)
	const prompt, answer = "open a tunnel for the demo", "The webhook signature is missing behind ngrok."
	alone := strength(t, Query{Text: prompt}, ix)
	onTopic := strength(t, Query{Text: prompt, Answer: answer}, ix)
	offTopic := strength(t, Query{Text: prompt, Answer: "The sidebar is blue now."}, ix)
	if onTopic <= alone || offTopic >= alone {
		t.Errorf("alone %.2f, after an answer on its subject %.2f, after another %.2f", alone, onTopic, offTopic)
	}
	if hits := Search(Query{Text: "yes, commit it", Answer: answer}, ix); len(hits) > 0 {
		t.Errorf("the answer alone finds %s", hits[0].ID)
	}
}

func TestOtherLanguages(t *testing.T) {
	ix := build(t,
		"es", note("Nunca editar una migración que ya se aplicó en producción", "x"),
		"de", note("Die Rechnungen werden nicht mit dem Server gelöscht", "x"),
		"fr", note("Il faut vider les tableaux avant de déployer", "x"),
		"pt", note("Não use as senhas de produção para os testes", "x"),
		"tr", note("Işık teması için renkler ayrı bir dosyada", "x"),
		"en", note("Workers die without a heartbeat", "x"))
	for prompt, want := range map[string]string{
		"¿puedo editar las migraciones?": "es", "migracion": "es", "Rechnung": "de", "tableau": "fr", "qual é a senha?": "pt",
		"renk": "tr", "ışık": "tr", "why do they die?": "en",
		"ya se ve bien, gracias": "", "das ist nicht die mit dem": "", "il faut les voir avant": "", "não, para os dois": "", "bunun için bir şey yok": "",
	} {
		var got []string
		for _, h := range Search(Query{Text: prompt}, ix) {
			got = append(got, h.ID)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q finds %q, want %q", prompt, got, want)
		}
	}
}

func TestEntryOfALongFileIsFound(t *testing.T) {
	for _, entries := range []int{12, 150} {
		var body strings.Builder
		for n := range entries {
			heading, text := fmt.Sprintf("Job j%dx needs its own queue", n), strings.Repeat("Sharing one starved it for an hour. ", 6)
			if n == 7 {
				heading, text = "Thumbnails lose their rotation", "Apply the EXIF orientation before resizing."
			}
			fmt.Fprintf(&body, "### %s\n\n%s\n\n", heading, text)
		}
		ix := build(t, append(filler(100), "lessons", note("Lessons learned", body.String()))...)
		for _, prompt := range []string{"why do thumbnails lose their rotation?", "resize with the right EXIF orientation"} {
			hits := Search(Query{Text: prompt, OnlyHints: true}, ix)
			if len(hits) != 1 || !slices.Equal(hits[0].Sections, []int{7}) || !hits[0].BySection {
				t.Errorf("%d entries: %q gives %+v", entries, prompt, hits)
			}
		}
	}
}

func TestSplitNumber(t *testing.T) {
	for stem, want := range map[string]string{"2026-02-10-use-pnpm": "use-pnpm", "cache-12": "cache", "1c-rules": "1c-rules", "utf8": "utf8", "0042": "0042"} {
		if _, got := splitNumber(stem); got != want {
			t.Errorf("%s is named %q", stem, got)
		}
	}
}
