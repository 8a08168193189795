package index

import "context"

// Derive is Build for a source that has many versions in common with the one
// cached in dir, such as an earlier state of it. It reads only the others, and
// leaves the cache as it is. src.Changes must fail for a key that it does not know.
func Derive(dir string, src Source) (*Index, error) {
	st := loadState(dir)
	if err := (update{src: src}).run(context.Background(), st); err != nil {
		st.close()
		return Build(src)
	}
	return st.index(), nil
}
