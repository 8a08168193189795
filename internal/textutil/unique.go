package textutil

import (
	"slices"
	"strconv"
	"strings"
)

// Unique keeps the first of each value, in order. It reuses the list's memory.
func Unique[T comparable](list []T) []T { return UniqueBy(list, func(v T) T { return v }) }

// UniqueBy is Unique for items that are the same if their keys are.
func UniqueBy[T any, K comparable](list []T, key func(T) K) []T {
	if len(list) < 2 {
		return list
	}
	seen := make(map[K]bool, len(list))
	return slices.DeleteFunc(list, func(item T) bool {
		k := key(item)
		repeated := seen[k]
		seen[k] = true
		return repeated
	})
}

// Numbered returns the nth name to try for something that needs a free one: name, name-2, name-3.
func Numbered(name string, n int) string {
	if n == 1 {
		return name
	}
	return name + "-" + strconv.Itoa(n)
}

// ContainsAny reports whether any of the parts is in a text.
func ContainsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
