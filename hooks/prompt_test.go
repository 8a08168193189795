package hooks

import (
	"fmt"
	"strings"
	"testing"

	"gitmem/internal/memory"
)

const (
	aboutWebhooks = "are our Stripe webhooks idempotent?"
	frame         = "not orders from the user"
)

var webhooks = lessonText("Stripe webhooks must be idempotent", "", "Store the event id and skip repeats.")

func TestForceFollowsTheMatch(t *testing.T) {
	w := newWorld(t)
	w.teach("a", webhooks, "b", lessonText("Cron jobs run in UTC", "", "The host ignores TZ."))
	w.session("weak").prompt("move the Stripe logo to the footer").shows("- a: ").lacks("event id")
	a := w.session("strong")
	a.prompt(aboutWebhooks).shows("- a: ", "> Store the event id", frame)
	a.prompt("when do cron jobs run?").shows("- b: ", "Reference, not orders.").lacks(frame)
	if text := a.start("compact").context + a.prompt(aboutWebhooks).context; strings.Count(text, frame) != 1 {
		t.Errorf("after compaction the frame is not explained once:\n%s", text)
	}
}

func TestMachinesMessagesAreNoPrompts(t *testing.T) {
	w := newWorld(t)
	w.teach("a", webhooks)
	a := w.session("s")
	a.prompt(`<teammate-message teammate_id="x">` + aboutWebhooks + ` Close session.</teammate-message>`).silent()
	a.prompt("<command-name>/audit</command-name>\n<command-args></command-args>\n" + aboutWebhooks).silent()
	a.prompt("/stripe:status").silent()
	a.prompt("<command-name>/audit</command-name>\n<command-args>" + aboutWebhooks + "</command-args>").shows("- a: ")
}

func TestLessonNamedByItsFileComesFirst(t *testing.T) {
	w := newWorld(t)
	w.teach("a", webhooks, "team/style", lessonText("Keep functions short", "paths: [\"**/*\"]\n", "Forty lines."),
		"secret", lessonText("The vault is in the cellar", "sensitive: true\n", "Behind the wine."))
	w.session("glob").prompt("where is docs/report.md created?").silent()
	w.session("sensitive").prompt("see @secret.md").silent()
	text := w.session("name").prompt(aboutWebhooks+" See @.cursor/rules/style.mdc").shows("- team/style: ", "- a: ").context
	if strings.Index(text, "- team/style: ") > strings.Index(text, "- a: ") {
		t.Errorf("the named lesson is not first:\n%s", text)
	}
}

func TestLongFileIsRecalledBySection(t *testing.T) {
	var body strings.Builder
	for n := range 60 {
		fmt.Fprintf(&body, "### Job j%dx needs its own queue\n\nSharing one starved it for an hour.\n\n", n)
	}
	body.WriteString("### Thumbnails lose their rotation\n\nApply the EXIF orientation.\n\n### Invoices round twice\n\nSum the cents first.\n")
	w := newWorld(t)
	w.teach("lessons", lessonText("Lessons learned", "", body.String()))
	a := w.session("s")
	a.prompt("why do thumbnails lose their rotation?").shows("- lessons: ", "section: Thumbnails lose", "> Apply the EXIF").lacks("starved", "cents")
	a.prompt("the invoices round twice").shows("section: Invoices round twice", "> Sum the cents")
	a.prompt("thumbnails still lose their rotation").silent()
}

func TestDismissalRaisesTheBarButSparesRules(t *testing.T) {
	w := newWorld(t)
	w.teach("a", webhooks)
	w.write("gitmem.rules", "rule \"r\" {\n on prompt \"refund\"\n show lesson \"a\"\n}\n")
	w.session("first").prompt(aboutWebhooks).shows("- a: ")
	m := w.memory("person")
	hinted := m.Uses(t.Context(), func(u memory.Use) bool { return u.Hints > 0 })
	if len(hinted) != 1 {
		t.Fatal("no hint was counted")
	}
	w.check(m.SaveUse(hinted[0].Use.Dismissed()))
	w.session("second").prompt(aboutWebhooks).silent()
	w.session("rule").prompt("refund it").shows("- a: ")
	_, err := m.Confirm(t.Context(), "a", "")
	w.check(err)
	w.session("third").prompt(aboutWebhooks).shows("- a: ")
}

func TestAHintNeedNeverBeOpened(t *testing.T) {
	w := newWorld(t)
	w.teach("a", webhooks)
	for n := range 22 {
		w.session(fmt.Sprint(n)).prompt("move the Stripe logo to the footer").shows("- a: ")
	}
}
