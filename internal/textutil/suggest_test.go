package textutil

import "testing"

func TestClosest(t *testing.T) {
	words := []string{"edit", "error", "command", "правило"}
	for typed, want := range map[string]string{
		"eidt": "edit", "EDIT": "edit", "comand": "command", "errors": "error", "провило": "правило", "write": "", "": "",
	} {
		if got := Closest(typed, words); got != want {
			t.Errorf("Closest(%q) = %q, want %q", typed, got, want)
		}
	}
}
