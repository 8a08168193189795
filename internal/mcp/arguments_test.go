package mcp

import (
	"encoding/json"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

var everyType = map[string]*jsonschema.Schema{
	"text": {Type: "string"}, "list": {Type: "array"}, "count": {Type: "integer"}, "flag": {Type: "boolean"},
}

func TestArgumentsGetTheirTypes(t *testing.T) {
	const same = ""
	for call, want := range map[string]string{
		`{"count":null,"flag":null,"list":null,"text":null}`:   `{}`,
		`{"count":"","flag":"null","list":" "}`:                `{}`,
		`{"count":" 5","flag":"True","list":"[\"a\", \"b\"]"}`: `{"count":5,"flag":true,"list":["a","b"]}`,
		`{"count":"5.0","flag":"false","list":"['a', 'b']"}`:   `{"count":5,"flag":false,"list":["a","b"]}`,
		`{"list":"[]"}`:          `{"list":[]}`,
		`{"list":"src/*.{a,b}"}`: `{"list":["src/*.{a,b}"]}`,
		`{"list":"[ab]*/[id]"}`:  `{"list":["[ab]*/[id]"]}`,
		`{"text":"null"}`:        same,
		`{"text":""}`:            same,
		`{"text":"[\"a\"]"}`:     same,
		`{"count":"five","flag":"yes","list":"[\"a\", "}`:   same,
		`{"count":5,"flag":true,"list":["a"],"other":null}`: same,
		`[1]`: same,
	} {
		if want == same {
			want = call
		}
		if got := string(converted([]byte(call), everyType)); got != want {
			t.Errorf("%s\nis read as %s, want %s", call, got, want)
		}
	}
}

func FuzzAnyTextGivesValidArguments(f *testing.F) {
	f.Add(`['a'], "flag": true`)
	f.Add("1e999")
	f.Fuzz(func(t *testing.T, text string) {
		call := encode(map[string]string{"list": text, "count": text})
		var got map[string]json.RawMessage
		if err := json.Unmarshal(converted(call, everyType), &got); err != nil || got["flag"] != nil {
			t.Errorf("%s is read as %s (%v)", call, got, err)
		}
	})
}
