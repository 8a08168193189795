package memory

import (
	"context"
	"strings"
	"time"
)

// Version names a lesson together with its content.
func (it Item) Version() string { return it.Rev + " " + it.Key() }

// Versions returns the first lessons, up to limit, that are still at one of
// these versions and pass the filter. It is for an index kept outside this
// package, and costs far less than listing a large store.
func (lib *Library) Versions(ctx context.Context, f Filter, versions []string, limit int) (items []Item, err error) {
	err = lib.read(ctx, f.View, func(all shelves, now time.Time) error {
		items = nil
		for _, version := range versions {
			if len(items) == limit {
				break
			}
			rev, key, _ := strings.Cut(version, " ")
			id, personal := strings.CutPrefix(key, "personal:")
			for at, sh := range all {
				if e, ok := sh.index.Get(id); ok && sh.global == personal && e.Rev == rev && lib.keeps(f, all, at, e, now) {
					items = append(items, sh.item(e))
					lib.flag(&items[len(items)-1], f.View)
				}
			}
		}
		return nil
	})
	return items, err
}

// Revision returns a text that changes whenever a lesson does, in either store.
// It is "" while a deadline has left lessons out of an index.
func (lib *Library) Revision(ctx context.Context) (revision string, err error) {
	err = lib.read(ctx, View{}, func(all shelves, _ time.Time) error {
		revision = ""
		for _, sh := range all {
			if sh.index.Behind() {
				revision = ""
				break
			}
			revision += sh.head.Shared + "-" + sh.head.Private + " "
		}
		return nil
	})
	return revision, err
}
