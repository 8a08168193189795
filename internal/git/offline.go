package git

import "context"

type offlineKey struct{}

// Offline returns a context under which git cannot reach any remote. Without it,
// a partial clone fetches what it lacks even for `git log`.
func Offline(ctx context.Context) context.Context { return context.WithValue(ctx, offlineKey{}, true) }

func offlineEnvironment(ctx context.Context) []string {
	if ctx.Value(offlineKey{}) == nil {
		return nil
	}
	// The second stops the versions of git that do not know the first.
	return []string{"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none"}
}
