package section

import (
	"bytes"
	"strings"
	"testing"
)

func put(t *testing.T, file, text string) string {
	t.Helper()
	s, err := Find([]byte(file))
	if err != nil {
		t.Fatalf("%q: %v", file, err)
	}
	data, err := s.Put([]byte(file), Frame(text, 900))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestTheRestKeepsItsBytes(t *testing.T) {
	for _, file := range []string{
		"", "\uFEFF", "# A\n", "\uFEFF# A\r\n\r\ntext  \r\n", "caf\xe9\n\n\n", "```\nopen\n",
		"```\n" + begin + " -->\n" + end + "\n```\n",
	} {
		first := put(t, file, "one\n")
		if s, _ := Find([]byte(first)); !strings.HasPrefix(first, file) || s.Size != 900 {
			t.Errorf("%q became %q", file, first)
		}
		if strings.Contains(file, "\r") && strings.Count(first, "\r\n") != strings.Count(first, "\n") {
			t.Errorf("%q has mixed line ends", first)
		}
		if got, want := put(t, first+"below", "two\n"), strings.Replace(first, "one", "two", 1)+"below"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if got := string(Without([]byte(first))); got != file {
			t.Errorf("without its section, %q is %q", first, got)
		}
	}
}

func TestMarkersInDisorder(t *testing.T) {
	whole := Frame("ours\n", 900) + "\n"
	for file, line := range map[string]string{
		"a\n" + begin + " -->\nours\n": "2:", "a\n\n" + end: "3:", whole + whole: "4:", whole + end: "4:",
	} {
		if _, err := Find([]byte(file)); err == nil || !strings.HasPrefix(err.Error(), line) {
			t.Errorf("%q: %v", file, err)
		}
		if rest := Without([]byte(file)); bytes.Contains(rest, []byte("ours")) {
			t.Errorf("%q would be imported", rest)
		}
	}
}

func FuzzPut(f *testing.F) {
	f.Add("# A\r\n" + Frame("x\n", 1) + "\r\nb")
	f.Add("```\n" + end)
	f.Fuzz(func(t *testing.T, file string) {
		if _, err := Find([]byte(file)); err != nil || strings.Contains(file, "\x00") {
			Without([]byte(file))
			return
		}
		if once := put(t, file, "text\n"); put(t, once, "text\n") != once {
			t.Errorf("a second export changes %q", once)
		}
	})
}
