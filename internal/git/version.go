package git

import (
	"context"
	"fmt"
	"slices"
)

// CheckVersion returns an error if git is missing, or older than gitmem needs.
func CheckVersion(ctx context.Context) error {
	text, err := Runner{}.Text(ctx, "version")
	if err != nil {
		return err
	}
	var major, minor int
	// A build that numbers itself in another way gets the benefit of the doubt.
	if n, _ := fmt.Sscanf(text, "git version %d.%d", &major, &minor); n == 2 &&
		slices.Compare([]int{major, minor}, []int{2, 36}) < 0 {
		return fmt.Errorf("%s is too old; gitmem needs git 2.36 or later", text)
	}
	return nil
}
