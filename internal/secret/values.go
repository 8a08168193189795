package secret

import (
	"slices"
	"strings"
	"unicode"
)

// isTypedPassword reports whether a value where a password belongs is one. People
// choose words too, but add a digit or a sign.
func isTypedPassword(value string) bool {
	return len(value) >= 6 && isPassword(value) && !namesPassword(value) && !isIdentifier(value) &&
		!strings.ContainsAny(value[:1], "-/") && strings.ContainsFunc(value, unicode.IsLetter) &&
		(strings.ContainsAny(value, "0123456789!@#%^&") || looksRandom(value))
}

// isPassword passes over variables, templates and the words that manuals use.
func isPassword(s string) bool {
	switch strings.ToLower(s) {
	case "password", "passwd", "pass", "pwd", "secret", "token", "pat", "key", "apikey", "api_key", "api-key",
		"mypassword", "yourpassword",
		"x-oauth-basic", "postgres", "root", "admin", "guest", "test", "dev", "bar", "пароль":
		return false
	}
	variable := strings.Trim(s, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == ""
	return len(s) >= 3 && !variable && !strings.ContainsAny(s[:1], "$<{[*") && !strings.Contains(s, "${") &&
		(s[0] != '%' || s[len(s)-1] != '%' && s[1] != '(') && !isPlaceholder(s) && !isCutOff(s)
}

// isRandomValue reports whether a value is generated text of at least this length.
func isRandomValue(value string, length int) bool {
	return len(value) >= length && looksRandom(value) && !isPlaceholder(value) &&
		!isIdentifier(value) && !isCutOff(value)
}

// looksRandom tells generated text from words joined by dashes or capitals: it
// keeps switching between digits and the two cases.
func looksRandom(s string) bool {
	switches, digits := 0, false
	for i := 1; i < len(s); i++ {
		a, b := s[i-1], s[i]
		digits = digits || isDigit(b)
		if isAlnum(a) && isAlnum(b) && (isDigit(a) != isDigit(b) || isLower(a) && isUpper(b)) {
			switches++
		}
	}
	return digits && switches*5 >= len(s) || switches*4 >= len(s) && len(s) >= 32
}

// isPlaceholder reports whether a value only stands for a secret.
func isPlaceholder(value string) bool {
	distinct := slices.Compact(slices.Sorted(slices.Values([]byte(value))))
	return len(distinct) < 3 || containsAny(value, "example", "xxxxx", "your_", "your-", "yourtoken", "yourkey",
		"placeholder", "redacted", "changeme", "change_me", "change-me", "_here", "-here", "replace", "dummy", "sample")
}

// namesPassword reports whether a value is a stand-in such as "db_password" or "TestPass123".
func namesPassword(value string) bool {
	return !looksRandom(value) && containsAny(value, "pass", "pwd", "secret", "token", "key", "test")
}

// isName reports whether a value is a name such as "PBKDF2-HMAC-SHA256", "env.S3Login" or "Argon2id".
func isName(value string) bool {
	return strings.ContainsAny(value, "./") || strings.Count(value, "-")+strings.Count(value, "_") > 1 ||
		strings.HasPrefix(strings.ToLower(value), "argon2")
}

// isIdentifier reports whether a value is a path or a blockchain's public address.
func isIdentifier(value string) bool {
	return strings.HasPrefix(value, "0x") && len(value) == 42 ||
		strings.HasPrefix(value, "~/") || strings.HasPrefix(value, "./")
}

// isCutOff reports whether a value is a sample with a part left out.
func isCutOff(value string) bool { return containsAny(value, "...", "…") }

func containsAny(value string, words ...string) bool {
	value = strings.ToLower(value)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(value, word) })
}

func hasDigit(value string) bool { return strings.ContainsAny(value, "0123456789") }

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLower(c byte) bool  { return c-'a' < 26 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isLetter(c byte) bool { return isLower(c) || isUpper(c) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
