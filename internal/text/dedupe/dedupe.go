// Package dedupe takes repeats out of a list without sorting it. Call [Values].
package dedupe

import "slices"

// Values keeps the first of each value, in order. It reuses the list's memory.
func Values[T comparable](list []T) []T { return By(list, func(v T) T { return v }) }

// By is Values for items that are the same if their keys are.
func By[T any, K comparable](list []T, key func(T) K) []T {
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
