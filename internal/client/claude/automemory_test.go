package claude

import "testing"

func TestSlugIsClaudeCodes(t *testing.T) {
	if got, want := slug("/home/a_b/Щи v1.2/😀"), "-home-a-b----v1-2---"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
