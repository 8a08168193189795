package local

import (
	"context"
	"slices"
	"time"
)

// A Claim says that a session is about to do something. Its hook makes it, and it tells
// another process, which has no other way to know, on whose behalf that process acts.
// Each session's claim is a file of its own, so none replaces another's.
type Claim struct {
	// On is the path of a file in the store, or a word, a colon and what else is claimed.
	On      string    `json:"on"`
	Session string    `json:"session"`
	Client  string    `json:"client,omitempty"`
	Made    time.Time `json:"made"`
	Alone   bool      `json:"alone,omitempty"` // see [Dir.ClaimAlone]
}

// claimLifetime is the longest that any claim counts. One for a call that is then refused is never released.
const claimLifetime = time.Hour

func (c Claim) file() File { return claims.For(c.Session + "\x00" + c.On) }

// Claim records a claim as made now. One that the session has made alone stays so.
func (d Dir) Claim(c Claim) error {
	c.Made, c.Alone = time.Now(), c.Alone || Load[Claim](d, c.file()).Alone
	return d.Save(c.file(), c)
}

// ClaimAlone records a claim, unless another session has made one in this way
// within maxAge and has not released it.
func (d Dir) ClaimAlone(ctx context.Context, c Claim, maxAge time.Duration) (claimed bool, err error) {
	unlock, err := d.Lock(ctx, claims.Lock())
	if err != nil {
		return false, err
	}
	defer unlock()
	for _, other := range d.Claims().On(c.On, maxAge) {
		if other.Alone && other.Session != c.Session {
			return false, nil
		}
	}
	c.Alone = true
	return true, d.Claim(c)
}

// Release ends a session's claim.
func (d Dir) Release(c Claim) error { return d.Remove(c.file()) }

// Claims are the claims of all sessions, the latest first.
type Claims []Claim

// Claims returns the present claims, and deletes those that have expired.
func (d Dir) Claims() (all Claims) {
	for _, listed := range d.List(claims) {
		if time.Since(listed.Written).Abs() > claimLifetime {
			_ = d.Remove(listed) // the next reader tries again
		} else if c := Load[Claim](d, listed.File); c.On != "" {
			all = append(all, c)
		}
	}
	slices.SortStableFunc(all, func(a, b Claim) int { return b.Made.Compare(a.Made) })
	return all
}

// On returns the claims on one thing that are no older than maxAge.
func (all Claims) On(thing string, maxAge time.Duration) Claims {
	return slices.DeleteFunc(slices.Clone(all), func(c Claim) bool {
		return c.On != thing || time.Since(c.Made).Abs() > maxAge
	})
}
