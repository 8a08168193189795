package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"gitmem/internal/graph"
	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/upkeep/learn"
	"gitmem/store"
)

// A call is one request to the API, with a memory of its own.
type call struct {
	ctx     context.Context
	memory  *memory.Memory
	query   url.Values
	request *http.Request

	// Every route reads these parameters the same way.
	view          memory.View
	limit, offset int

	warnings warnings
	// done collects what a change did that its commits do not show; see [Server.write].
	done    receipt
	undoing bool
}

const (
	defaultLimit = 100
	// maxBody leaves room for a lesson in which JSON has to escape every byte.
	maxBody = 8 * lesson.MaxSize
)

// api turns a function into a route that answers in JSON.
func api[T any](s *Server, answer func(*call) (T, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxBody)
		c := &call{ctx: r.Context(), query: r.URL.Query(), request: r}
		m, err := s.open(r.Context(), c.warnings.add)
		if err != nil {
			refuse(w, http.StatusInternalServerError, err.Error())
			return
		}
		defer m.Close()
		c.memory = m
		var result T
		err = c.readParameters()
		if err == nil {
			result, err = answer(c)
		}
		c.warnings.sendIn(w.Header())
		if err != nil {
			refuse(w, statusOf(err), err.Error())
			return
		}
		reply(w, http.StatusOK, result)
	})
}

func (c *call) readParameters() (err error) {
	c.view.AsOf = c.query.Get("as_of")
	if _, err := c.memory.Moment(c.ctx, c.view.AsOf); err != nil {
		return badRequest("as_of: %q is neither a revision nor a date such as 2025-03-01", c.view.AsOf)
	}
	// The page ends a recorded day at the browser's midnight. Lessons have their dates in UTC,
	// so those of that day are the ones that hold at its end there, as in `gitmem list --as-of DAY`.
	if day, _, endsDay := strings.Cut(c.view.AsOf, "T23:59:59"); endsDay {
		c.view.Now, _ = time.Parse(time.DateTime, day+" 23:59:59") // a revision with such a name keeps its own time
	}
	c.view.ValidAt, err = optionalDate("valid_at", c.query.Get("valid_at"))
	if err != nil {
		return err
	}
	c.limit, err = c.number("limit", defaultLimit)
	if err != nil {
		return err
	}
	c.offset, err = c.number("offset", 0)
	return err
}

// command returns how a person runs a command on the store that is served.
func (c *call) command(arguments string) string {
	if c.memory.Project == nil {
		return "`gitmem --global " + arguments + "`"
	}
	return "`gitmem " + arguments + "`"
}

func (c *call) number(name string, unset int) (int, error) {
	text := c.query.Get(name)
	if text == "" {
		return unset, nil
	}
	n, err := strconv.ParseUint(text, 10, 30)
	if err != nil {
		return 0, badRequest("%s: %q is not a count", name, text)
	}
	return int(n), nil
}

func (c *call) decode(into any) error {
	decoder := json.NewDecoder(c.request.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return badRequest("the request's JSON: %w", err)
	}
	return nil
}

// pageOf returns the part of a list that limit and offset ask for. Never nil.
func pageOf[T any](c *call, all []T) []T {
	rest := all[min(c.offset, len(all)):]
	return append([]T{}, rest[:min(c.limit, len(rest))]...)
}

// A requestError is the caller's fault.
type requestError struct{ error }

func badRequest(format string, args ...any) error { return requestError{fmt.Errorf(format, args...)} }

// An outdatedError says that the page asked for a change of something that is no longer as it showed it.
type outdatedError struct{ error }

func outdated(format string, args ...any) error { return outdatedError{fmt.Errorf(format, args...)} }

func statusOf(err error) int {
	var request requestError
	var refusal *store.Refusal
	var problem *lesson.Problem
	switch {
	case errors.As(err, &request), errors.Is(err, memory.ErrNotOwnWrite):
		return http.StatusBadRequest
	case errors.Is(err, memory.ErrNotFound), errors.Is(err, graph.ErrNotFound), errors.Is(err, learn.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, memory.ErrConflict), errors.As(err, new(outdatedError)):
		return http.StatusConflict
	case errors.As(err, &refusal), errors.As(err, &problem):
		return http.StatusUnprocessableEntity
	}
	return http.StatusInternalServerError
}

func refuse(w http.ResponseWriter, status int, reason string) {
	reply(w, status, struct {
		Error string `json:"error"`
	}{reason})
}

func reply(w http.ResponseWriter, status int, data any) {
	encoded, err := json.Marshal(data)
	if err != nil {
		refuse(w, http.StatusInternalServerError, err.Error())
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(encoded) // fails only if the browser has gone
}

// optionalDate parses a parameter that takes a date. A wrong one is the caller's fault.
func optionalDate(name, text string) (time.Time, error) {
	date, err := lesson.OptionalDate(name, text)
	if err != nil {
		return date, requestError{err}
	}
	return date, nil
}
