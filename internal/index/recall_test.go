package index

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func current(_ int, e Entry) bool { return e.CurrentAt(time.Now()) }

// shown returns what the prompt hook would show.
func shown(prompt string, indexes ...*Index) []string {
	var list []string
	for _, h := range Search(Query{Text: prompt, Limit: 5, Keep: current, OnlyHints: true}, indexes...) {
		list = append(list, h.ID)
	}
	return list
}

// everyday is a store as a small team might write it. The prompts are model-labelled.
var everyday = []struct {
	id, text string
	prompts  []string
}{
	{"append-only-migrations", note("Never edit an applied migration; add a new one", "Production has already run it, so an edit makes the schemas drift apart."),
		[]string{"edit the migration that creates the users table", "never edit applied migration", "fix the typo in last week's migration", "поправь миграцию"}},
	{"pnpm", note("Use pnpm, not npm, to install packages", "The lockfile is pnpm-lock.yaml and CI rejects any other."),
		[]string{"install the lodash package", "run npm install", "pnpm"}},
	{"webhooks", note("Stripe webhooks must be idempotent", "Stripe delivers an event twice at times. Store the event id and skip repeats."),
		[]string{"add a handler for the Stripe refund webhook", "why do we get the same webhook event twice?"}},
	{"utc", note("Store timestamps in UTC", "Convert to the user's timezone only for display.", "keywords: [timezone, dst]"),
		[]string{"the report is an hour off, looks like a timezone thing", "add a created timestamp to orders and store it"}},
	{"flaky-login", note("The login test is flaky when Redis starts late", "It fails with ECONNREFUSED on port 6379. Wait for the health check. See PROJ-4821."),
		[]string{"login test failed again", "getting ECONNREFUSED, any idea?", "what was PROJ-4821 about?"}},
	{"deploy", note("Deploy with make release, never by hand", "The target also clears the CDN.", "keywords: [kubernetes]"),
		[]string{"deploy this to staging", "how do we do kubernetes here?"}},
	{"money", note("Суммы хранить в копейках целым числом", "Дробные числа дают ошибки округления в учёте."),
		[]string{"добавь поле с суммой заказа в копейках", "откуда ошибка округления?"}},
	{"thumbnails", note("Resize images in the worker, not in the request", "A large upload blocks the web process for seconds."),
		[]string{"resize the avatar image after upload"}},
	{"logs", note("Never log access tokens or passwords", "Logs go to a third party. Use redactSecrets on every payload."),
		[]string{"log the token so that we can see what is wrong", "where is redactSecrets called?"}},
	{"style", note("Keep answers short and do not say thanks or sorry", "The user wants the result first. OK to continue without asking."),
		[]string{"keep your answers short"}},
}

// oneWordOfMany are prompts that share one word with their lesson. Among hundreds
// of lessons that could be chance, so only a search must find it.
var oneWordOfMany = []string{"fix the typo in last week's migration", "the report is an hour off, looks like a timezone thing", "getting ECONNREFUSED, any idea?"}

var unrelatedPrompts = []string{
	"thanks", "ok continue", "yes please", "looks good, go ahead", "спасибо", "да, давай", "", "?!", "try again", "do it",
	"what is the capital of France?", "add a dark theme to the settings page", "write a haiku about autumn",
	"make the sidebar collapsible", "add a new button to the toolbar", "use a bigger font for the headings",
	"нарисуй логотип для сайта", "rename the helper and update its callers", "write a test for the CSV parser",
}

func filler(n int) []string {
	var lessons []string
	for i := range n {
		lessons = append(lessons, fmt.Sprint("filler-", i),
			note(fmt.Sprintf("Widget w%dx needs gasket g%dx", i, i%50), fmt.Sprintf("Torque the flange f%dx before the sprocket turns, or the shim slips.", i%7)))
	}
	return lessons
}

func TestRecallAtEveryStoreSize(t *testing.T) {
	for _, size := range []int{1, 3, 10, 500} {
		for i, want := range everyday {
			lessons := filler(max(0, size-len(everyday)))
			for j := range min(size, len(everyday)) {
				other := everyday[(i+j)%len(everyday)]
				lessons = append(lessons, other.id, other.text)
			}
			ix := build(t, lessons...)
			for _, prompt := range want.prompts {
				got := shown(prompt, ix)
				if size == 500 && slices.Contains(oneWordOfMany, prompt) {
					got = []string{Search(Query{Text: prompt}, ix)[0].ID}
				}
				if !slices.Equal(got, []string{want.id}) {
					t.Errorf("%d lessons: %q shows %q, want %s", size, prompt, got, want.id)
				}
			}
			if size >= len(everyday) && i > 0 {
				continue // the same store again
			}
			for _, prompt := range unrelatedPrompts {
				if got := shown(prompt, ix); got != nil {
					t.Errorf("%d lessons: %q shows %q", size, prompt, got)
				}
			}
		}
	}
}

func TestRecallFindsEveryKindOfText(t *testing.T) {
	padding := strings.Repeat("Unremarkable sentence about nothing much. ", 60)
	for _, c := range []struct{ text, prompt string }{
		{note("CI needs a warm cache", "x"), "why is CI red?"},
		{note("The DB is read-only on Sundays", "x"), "connect to the DB"},
		{note("The DB is read-only on Sundays", "x"), "connect to the database"},
		{note("Borrow rules", "E0382 means that the value has moved."), "I get E0382"},
		{note("Old importer", "Removed under #4821."), "#4821"},
		{note("Учёт ведётся по партиям", "x"), "как устроен учет?"},
		{note("Учет ведется по партиям", "x"), "учёт"},
		{note("Журнал ошибок чистится ночью", "x"), "ошибка в журнале"},
		{note("Журнал ошибок чистится ночью", "x"), "ошибка"},
		{note("Redis drops idle sockets", "x"), "почему редис закрывает сокеты?"},
		{note("数据库迁移前必须先备份", "x"), "帮我做一下数据库迁移"},
		{note("デプロイの前にキャッシュを削除する", "x"), "キャッシュを削除してください"},
		{note("배포 전에 데이터베이스를 백업한다", "x"), "데이터베이스 백업을 해 주세요"},
		{note("Η βάση δεδομένων κλειδώνει τη νύχτα", "x"), "γιατί κλειδώνει η ΒΑΣΗ δεδομενων;"},
		{note("Le cafe\u0301 ferme a\u0300 midi", "x"), "café fermé"},
		{note("Le café ferme à midi", "x"), "cafe\u0301"},
		{note("Long notes", padding+"The zeppelin hangar floods."), "zeppelin hangar"},
		{note("Long notes", padding+"The zeppelin hangar floods."), "zeppelin"},
		{"---\ntrigger: rotating signing certificates\naction: warn the mobile team\n---\n", "rotate the signing certificate"},
		{"---\ndiscovery_tokens: [pgbouncer]\n---\nPool in session mode.\n", "configure pgbouncer"},
		{note("Limits", "Set max_retry_count to three."), "raise maxRetryCount"},
		{note("Operators are text", "x", "keywords: [near]"), `"operators" AND (text*) NEAR/2 -`},
	} {
		for _, others := range []int{0, 40} {
			ix := build(t, append(filler(others), "deep/folder/it", c.text)...)
			if got := shown(c.prompt, ix); !slices.Equal(got, []string{"deep/folder/it"}) {
				t.Errorf("among %d others, %q shows %q", others, c.prompt, got)
			}
		}
	}
}

func TestSharedPrefixIsNoMatch(t *testing.T) {
	ix := build(t, "a", note("The interface is frozen", "Do not change the interface."))
	if hits := Search(Query{Text: "internet"}, ix); len(hits) > 0 {
		t.Errorf("internet finds %s", hits[0].ID)
	}
}

func TestPartsCountLessBesideTheirWhole(t *testing.T) {
	ix := build(t, "whole", note("Quoting in PowerShell", "x"), "apart", note("Quoting in Power Shell", "x"))
	power := map[string]float64{}
	hits := Search(Query{Text: "PowerShell", Explain: true}, ix)
	for _, h := range hits {
		power[h.ID] = h.Why.Terms[slices.IndexFunc(h.Why.Terms, func(m TermMatch) bool { return m.Term == "power" })].Points
	}
	if hits[0].ID != "whole" || power["whole"] > 0.6*power["apart"] {
		t.Errorf("%s leads, and the part earns %v", hits[0].ID, power)
	}
}

func TestWeakMatchIsFoundButNotShown(t *testing.T) {
	ix := build(t, "strong", note("Rotate the signing key every quarter", "x"), "weak", note("Office", "The spare key is under the mat."))
	const prompt = "rotate the signing key"
	if hits := Search(Query{Text: prompt}, ix); len(hits) != 2 || !slices.Equal(shown(prompt, ix), []string{"strong"}) {
		t.Errorf("found %d, shown %q", len(hits), shown(prompt, ix))
	}
}

func TestRefusedLessonDoesNotSetTheCut(t *testing.T) {
	ix := build(t,
		"old", note("Deploy the billing service with Capistrano", "Deploy billing with Capistrano.", "status: superseded"),
		"new", note("Deploy with Argo", "This covers billing too."))
	if got := shown("deploy the billing service", ix); !slices.Equal(got, []string{"new"}) {
		t.Errorf("shown %q", got)
	}
}

func TestManyEqualMatchesAreShownUpToTheLimit(t *testing.T) {
	var lessons []string
	for i := range 300 {
		lessons = append(lessons, fmt.Sprint("n", i), note("Drain the payment queue before a restart", fmt.Sprint("Case ", i)))
	}
	ix := build(t, lessons...)
	if got := shown("drain the payment queue", ix); len(got) != 5 {
		t.Errorf("shown %d, want 5", len(got))
	}
	if all := Search(Query{Text: "queue"}, ix); len(all) != 300 {
		t.Errorf("found %d without a limit, want 300", len(all))
	}
	if counted := Search(Query{Text: "drain the payment queue", OnlyConfident: true}, ix); len(counted) != 300 {
		t.Errorf("counted %d confident hits, want 300", len(counted))
	}
	last := Search(Query{Text: "queue", Limit: 1, Keep: func(_ int, e Entry) bool { return e.ID == "n299" }}, ix)
	if len(last) != 1 {
		t.Errorf("Keep did not reach the one lesson it wants")
	}
}

func TestRequestInsideLongPrompt(t *testing.T) {
	var lessons []string
	for _, l := range everyday {
		lessons = append(lessons, l.id, l.text)
	}
	ix := build(t, append(lessons, filler(100)...)...)
	var trace, noise strings.Builder
	for i := range 100 {
		fmt.Fprintf(&trace, "    at frame%d (/srv/vendor/lib%d/index.js:%d:7)\n", i, i, i)
	}
	for i := range 60_000 {
		fmt.Fprintf(&noise, "q%xz ", i*7919)
	}
	const request = "\nThe Stripe webhook is not idempotent.\n"
	chat := "We had a long meeting about the budget. Nobody agreed on the office move. Lunch was late. "
	for name, prompt := range map[string]string{
		"chatter":     chat + request + chat,
		"stack trace": request + trace.String(),
		"long token":  strings.Repeat("aB", 20_000) + request,
		"repetition":  strings.Repeat(chat, 6000) + request + strings.Repeat(chat, 6000),
		"noise first": noise.String() + request,
	} {
		if got := shown(prompt, ix); !slices.Equal(got, []string{"webhooks"}) {
			t.Errorf("%s: shown %q", name, got)
		}
	}
}

func TestIndexesAreScoredAsOneCollection(t *testing.T) {
	project, personal := filler(30), []string{"mine", note("Oil the sprocket weekly", "x")}
	q := Query{Text: "oil the sprocket", Limit: 1}
	apart, together := Search(q, build(t, project...), nil, build(t, personal...)), Search(q, build(t, append(project, personal...)...))
	if apart[0].ID != "mine" || apart[0].Index != 2 || apart[0].Score != together[0].Score {
		t.Errorf("apart %+v, together %+v", apart[0], together[0])
	}
}
