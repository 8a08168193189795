package usage

import (
	"encoding/json"
	"reflect"
	"testing"
)

func TestToShareNamesOnlyWhatItMay(t *testing.T) {
	one := Outcomes{Paused: 1}
	got := ToShare([]Count{
		{Today(), []string{"shared", "private"}, one}, {WeeksAgo(0), []string{"shared"}, one},
		{Today(), []string{"private"}, one}, {WeeksAgo(Weeks), []string{"shared"}, one},
	}, func(key string) bool { return key == "shared" })
	if want := []Count{{WeeksAgo(0), []string{"shared"}, Outcomes{Paused: 2}}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestParseSharedLeavesOutWhatCannotBeTrue(t *testing.T) {
	got := ParseShared([]byte(`[{"day":"2025-03-09","keys":["a","a"],"heeded":2,"later":1},
		{"day":"2025-03-03","keys":["a"],"heeded":-1}, {"day":"2025-03-03","keys":["a"],"noted":9000000000},
		{"day":"soon","keys":["a"],"heeded":1}, {"day":"2025-03-03","heeded":1}]`))
	if want := []Count{{"2025-03-03", []string{"a"}, Outcomes{Heeded: 2}}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func FuzzParseShared(f *testing.F) {
	f.Add([]byte(`[{"day":"2025-03-09","keys":["b","a"],"heeded":2}]`))
	f.Fuzz(func(t *testing.T, data []byte) {
		counts := ParseShared(data)
		again, err := json.Marshal(counts)
		if err != nil || !reflect.DeepEqual(ParseShared(again), counts) {
			t.Errorf("%s reads differently the second time: %v", again, err)
		}
	})
}
