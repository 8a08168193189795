package chats

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"gitmem/internal/client"
)

var benchMB = flag.Int("chats.mb", 20, "megabytes of transcripts for BenchmarkChats")

// vocabulary spells the n-th commonest word.
func vocabulary(n uint64) string {
	word := "t"
	for n++; n > 0; n /= 60 {
		word += string("bdfgklmnprvz"[n%12]) + string("aeiou"[n/12%5])
	}
	return word + "k"
}

// generate writes Claude Code sessions for ten projects over a year, and a
// 50 MB line if there is room. About a third of the bytes are conversation.
func generate(r *rig, size int) {
	random := rand.New(rand.NewPCG(1, 2))
	zipf := rand.NewZipf(random, 1.1, 2, 50_000)
	prose := func(words int) string {
		var text strings.Builder
		for range words {
			text.WriteString(vocabulary(zipf.Uint64()) + " ")
		}
		return text.String()
	}
	written := 0
	for ; size >= 500<<20 && written < 50<<20; written += 1 << 20 {
		r.append("session-0.jsonl", strings.Repeat("x", 1<<20))
	}
	for s := 0; written < size; s++ {
		session := fmt.Sprint("session-", s)
		at := time.Now().Add(-time.Duration(random.IntN(365*24)) * time.Hour)
		lines := []string{"\n"}
		for turn := range 150 {
			id := fmt.Sprint(s, "-", turn)
			more := []any{"cwd", fmt.Sprint("/home/dev/p", s%10), "timestamp", at.Add(time.Duration(turn) * time.Minute)}
			lines = append(lines,
				record(session, id+"u", prose(10+random.IntN(60)), more...),
				record(session, id+"a", []client.Block{{Type: "text", Text: prose(30 + random.IntN(400))}}, append(more, "type", "assistant")...),
				record(session, id+"t", []map[string]string{{"type": "tool_result", "content": strings.Repeat("a line of a file\n", 40+random.IntN(200))}}, more...))
		}
		text := strings.Join(lines, "")
		r.append(session+".jsonl", text)
		written += len(text)
	}
}

// peakMB is the process's peak resident memory, where Linux tells it. That
// counts SQLite's memory, which the Go runtime does not see.
func peakMB() (mb float64, ok bool) {
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, err := fmt.Sscan(rest, &mb)
	return mb / 1024, err == nil
}

func BenchmarkChats(b *testing.B) {
	r := newRig(b)
	generate(r, *benchMB<<20)
	r.append("session-0.jsonl", record("session-0", "last", "a needle"))
	b.Run("first", func(b *testing.B) {
		b.SetBytes(int64(*benchMB) << 20)
		for b.Loop() {
			fresh := newRig(r.t)
			r.DB = fresh.DB
			b.ReportMetric(float64(r.index().Messages), "messages")
		}
		b.ReportMetric(float64(must(r.Stats()).Bytes>>20), "database-MB")
		if mb, ok := peakMB(); ok {
			b.ReportMetric(mb, "peak-MB")
		}
	})
	r.index()
	// Each step opens the database, as a command does.
	step := func(name string, do func(*DB) int) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				db := must(open(r.path, nil))
				b.ReportMetric(float64(do(db)), "found")
				must(0, db.Close())
			}
		})
	}
	step("repeat", func(db *DB) int { return must(db.Index(b.Context(), IndexOptions{Paths: []string{r.dir}})).Read })
	for name, text := range map[string]string{
		"unique": "needle",
		"rare":   vocabulary(3000) + " " + vocabulary(200),
		"common": vocabulary(0) + " " + vocabulary(1) + " " + vocabulary(2),
	} {
		step("search/"+name, func(db *DB) int { return len(must(db.Search(Query{Text: text}))) })
	}
	step("search/project", func(db *DB) int {
		return len(must(db.Search(Query{Text: vocabulary(0), Roots: []string{"/home/dev/p3"}, Since: DaysAgo(DefaultDays)})))
	})
}
