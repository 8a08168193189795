package anchor

import (
	"testing"

	"gitmem/internal/lesson"
)

func TestReliesOn(t *testing.T) {
	for text, want := range map[string]bool{
		"Use `load_cart()`.":                          true,
		"Never parse it by hand, call load_cart":      true,
		"Never commit without running load_cart":      true,
		"Do not skip `load_cart`":                     true,
		"Не забывай вызывать load_cart":               true,
		"Use load_cart instead of fetch_cart":         true,
		"Use fetch_cart instead of `shop.load_cart`":  false,
		"Never call load_cart":                        false,
		"Никогда не вызывай load_cart":                false,
		"`load_cart` was renamed last week":           false,
		"The worker used load_cart, and leaked":       false,
		"The old load_cart leaked":                    false,
		"Use load_cart_items, which is another thing": false,
	} {
		if got := ReliesOn(&lesson.Lesson{Body: text}, "load_cart"); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestDeclares(t *testing.T) {
	for line, want := range map[string]bool{
		"def loadCart():":                    true,
		"func (s *Shop) loadCart() error {":  true,
		"export const loadCart = () => {":    true,
		"  public Cart loadCart(int id) {":   true,
		`  "loadCart": true,`:                true,
		"  loadCart(id) {":                   true,
		"  loadCart(id);":                    false,
		"const cart = loadCart(id);":         false,
		`import { loadCart } from "library"`: false,
		"def total(loadCart):":               false,
	} {
		if got := declares(line, "loadCart"); got != want {
			t.Errorf("%q: got %v", line, got)
		}
	}
}

func TestReplacement(t *testing.T) {
	for _, c := range []struct {
		removed string
		added   []string
		want    string
	}{
		{"def old_name(x):", []string{"import os", "def new_name(x):"}, "new_name"},
		{"def old_name(x):", []string{"def new_name(x, y):"}, ""},
		{"def old_name(x):", []string{"def first(x):", "def second(x):"}, ""},
		{"old_name,", []string{"other,", "// a remark"}, ""},
	} {
		if got := replacement(c.removed, "old_name", c.added); got != c.want {
			t.Errorf("%q to %q: got %q", c.removed, c.added, got)
		}
	}
}
