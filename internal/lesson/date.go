package lesson

import (
	"fmt"
	"strings"
	"time"
	"unicode"
)

var (
	// exactLayouts are how programs write a date. The last two are those of git log and date.
	exactLayouts = [...]string{
		time.DateOnly, time.RFC3339, "20060102", "2006-01", "20060102T150405Z0700",
		"Mon Jan 2 15:04:05 2006 -0700", time.ANSIC,
	}
	// dayLayouts are how people do, once plainDay has put their words into one form.
	dayLayouts = [...]string{
		"2006 1 2", "2 1 2006", "1 2 2006", "2 Jan 2006", "Jan 2 2006", "2006 Jan 2", "Jan 2006", "2006 Jan",
	}
	clockLayouts = [...]string{"", "15:04:05", "15:04", "3:04:05PM", "3:04PM"}
	zoneLayouts  = [...]string{"", "Z07:00", "Z0700", "Z07"}
)

// OptionalDate is [ParseDate] for a flag or argument that may be left out: "" is the zero time.
// An error starts with the argument's name.
func OptionalDate(name, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	t, err := ParseDate(text)
	if err != nil {
		return time.Time{}, fmt.Errorf("%s: %w", name, err)
	}
	return t, nil
}

// ParseDate reads a date as people write it, with or without a time:
// 2026-03-01, 2026/3/1, 1 March 2026, Mar 1st, 2026, 25.03.2026, RFC 3339.
// Without a zone it is UTC. 01/03/2026 is refused: it has two meanings.
func ParseDate(s string) (time.Time, error) {
	s = strings.TrimSpace(s)
	if !hasYear(s) { // each value of a header is tried as a date, and few are one
		return time.Time{}, notADate(s)
	}
	for _, layout := range exactLayouts {
		if t, err := time.Parse(layout, s); err == nil {
			return t.UTC(), nil
		}
	}
	written, clock := cutClock(s)
	written, day := plainDay(written), ""
	for _, layout := range dayLayouts {
		if t, err := time.Parse(layout, written); err == nil {
			if other := t.Format(time.DateOnly); day != "" && other != day {
				return time.Time{}, fmt.Errorf("%q is ambiguous: write %s or %s", clip(s), day, other)
			}
			day = t.Format(time.DateOnly)
		}
	}
	if day == "" {
		return time.Time{}, notADate(s)
	}
	for _, layout := range clockLayouts {
		for _, zone := range zoneLayouts {
			if t, err := time.Parse(time.DateOnly+" "+layout+zone, day+" "+clock); err == nil {
				return t.UTC(), nil
			}
		}
	}
	return time.Time{}, notADate(s)
}

func notADate(s string) error { return fmt.Errorf("%q is not a date; write YYYY-MM-DD", clip(s)) }

// hasYear reports whether a text has four digits in a row, as every layout does.
func hasYear(s string) bool {
	digits := 0
	for i := 0; i < len(s) && digits < len("2006"); i++ {
		digits++
		if s[i] < '0' || s[i] > '9' {
			digits = 0
		}
	}
	return digits == len("2006")
}

// FormatDate writes midnight UTC as a date and any other moment as RFC 3339.
func FormatDate(t time.Time) string {
	t = t.UTC()
	if t.Equal(t.Truncate(24 * time.Hour)) {
		return t.Format(time.DateOnly)
	}
	return t.Format(time.RFC3339)
}

// cutClock splits off the time of day, upper case and without spaces.
func cutClock(s string) (day, clock string) {
	i := strings.IndexByte(s, ':')
	if i < 0 {
		return s, ""
	}
	day = strings.TrimRight(s[:i], "0123456789")
	clock = strings.NewReplacer(" ", "", "UTC", "", "GMT", "").Replace(strings.ToUpper(s[len(day):]))
	return strings.TrimRight(day, "Tt"), clock
}

// plainDay turns "Wednesday, March 25th, 2026" into "Mar 25 2026".
func plainDay(s string) string {
	var words []string
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("-–‑/.,年月日", r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(s), isSeparator) {
		switch {
		case unicode.IsDigit(rune(word[0])):
			words = append(words, strings.TrimRight(word, "stndrh"))
		case !isDateFiller(word):
			words = append(words, monthName(word))
		}
	}
	return strings.Join(words, " ")
}

// monthName returns "Mar" for "march" and "марта", and any other word as it is.
func monthName(word string) string {
	for i, russian := range [...]string{
		"январ", "феврал", "март", "апрел", "ма", "июн", "июл", "август", "сентябр", "октябр", "ноябр", "декабр",
	} {
		name := time.Month(i + 1).String()
		if abbreviates(word, name) || strings.TrimRight(word, "ьяй") == russian || word == russian+"а" {
			return name[:len("Jan")]
		}
	}
	return word
}

func isDateFiller(word string) bool {
	for day := range time.Weekday(7) {
		if abbreviates(word, day.String()) {
			return true
		}
	}
	return word == "of" || word == "at" || word == "г" || word == "года"
}

func abbreviates(word, name string) bool {
	return len(word) >= len("Jan") && strings.HasPrefix(strings.ToLower(name), word)
}
