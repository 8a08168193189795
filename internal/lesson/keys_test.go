package lesson

import (
	"reflect"
	"testing"
)

func TestEveryRowFillsItsField(t *testing.T) {
	samples := map[kind]string{dateKey: "2026-03-01", shareKey: "0.5", flagKey: "true"}
	for i := range keys {
		row := &keys[i]
		for _, name := range row.names {
			if rowOf(foldKey(name)) != row {
				t.Errorf("%s is not folded, or has two rows", name)
			}
			if row.field == nil {
				continue
			}
			value, ok := samples[row.kind]
			if !ok {
				value = "sample"
			}
			with, err := Parse("a", []byte("---\n"+name+": "+value+"\n---\nBody\n"))
			if err != nil {
				t.Fatal(err)
			}
			without, _ := Parse("a", []byte("Body\n"))
			if reflect.DeepEqual(row.field(with), row.field(without)) {
				t.Errorf("%s: %s changed nothing", name, value)
			}
		}
	}
}
