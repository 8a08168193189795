package doctor

import (
	"errors"

	"gitmem/internal/search/embed"
)

// checkMeaning opens the model, but asks no endpoint.
func (e *exam) checkMeaning() {
	switch model, err := embed.ModelName(e.ctx, e.m.Library); {
	case errors.Is(err, embed.ErrOff):
		e.ok("meaning", "search goes by words; `gitmem embed --local` adds search by meaning")
	case err != nil:
		e.add(Warning, "meaning", "until then, search goes by words alone", "%v", err)
	default:
		e.ok("meaning", "search by meaning uses %s", model)
	}
}
