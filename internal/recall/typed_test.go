package recall

import (
	"strings"
	"testing"
)

func TestTyped(t *testing.T) {
	for prompt, want := range map[string]string{
		"fix the build": "fix the build",
		`<teammate-message teammate_id="a">Done. Close session.</teammate-message>`:                                     "",
		"Another Claude session sent a message:\n<teammate-message>Done</teammate-message>\nReply if needed.":           "",
		"<task-notification>\n<summary>done</summary>\n</task-notification>\nRead the output file.":                     "",
		"[SYSTEM NOTIFICATION - NOT USER INPUT]\nA job has ended.":                                                      "",
		"[Background]\n<subagent_notification>done</subagent_notification>":                                             "",
		"<system-reminder>\n<task-notification>done</task-notification>\n</system-reminder>":                            "",
		"Stop hook feedback:\nRun the tests":                                                                            "",
		"<gitmem-notice>\nRecord a lesson.\n</gitmem-notice>":                                                           "",
		`<hook_prompt hook_run_id="stop:0">Record a lesson.</hook_prompt>`:                                              "",
		"[Request interrupted by user]":                                                                                 "",
		"<command-message>go</command-message>\n<command-name>/go</command-name>\n<command-args>v2</command-args>\nDo…": "/go v2",
		"Base directory for this skill: /s\n\nLong text\n\nARGUMENTS: the cron job":                                     "the cron job",
		"<ide_opened_file>a.go</ide_opened_file>\nrename it\n<system-reminder>Be brief</system-reminder>":               "rename it",
		"what does this mean?\n<task-notification>failed</task-notification>":                                           "what does this mean?",
		"[urgent] the <task-notification> parser is broken":                                                             "[urgent] the <task-notification> parser is broken",
		"<system-reminder> tags are not stripped, why?":                                                                 "<system-reminder> tags are not stripped, why?",
		"<div>\nhello\n</div> is not centred":                                                                           "<div>\nhello\n</div> is not centred",
	} {
		if got := Typed(prompt); got != want {
			t.Errorf("%q gives %q, want %q", prompt, got, want)
		}
	}
}

func FuzzTyped(f *testing.F) {
	f.Add("a\n<skill>b</skill> [Image #1] <command-name>")
	f.Fuzz(func(t *testing.T, prompt string) {
		typed := Typed(prompt)
		if len(withoutPlaceholders(typed)) > len(prompt) {
			t.Errorf("%q grew to %q", prompt, typed)
		}
		if plain := "x" + strings.ReplaceAll(prompt, "<", ""); Typed(plain) != strings.TrimSpace(plain) {
			t.Errorf("%q has no markup, yet gives %q", plain, Typed(plain))
		}
	})
}
