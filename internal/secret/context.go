package secret

import (
	"iter"
	"strings"
)

// occurrences yields the offset of each marker in text.
func occurrences(text, marker string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; ; at += len(marker) {
			i := strings.Index(text[at:], marker)
			at += i
			if i < 0 || !yield(at) {
				return
			}
		}
	}
}

// privateKeys finds PEM blocks. A header that no key material follows is only
// the mention of one.
func privateKeys(text string) []span {
	const begin, maxKey = "-----BEGIN ", 16 << 10
	var found []span
	for i := range occurrences(text, begin) {
		rest := text[i+len(begin) : min(len(text), i+maxKey)]
		label, rest, ok := strings.Cut(rest, "-----")
		if !ok || len(label) > 40 || !strings.Contains(label, "PRIVATE KEY") {
			continue
		}
		start := i + len(begin) + len(label) + len("-----")
		block, footer, _ := strings.Cut(rest, "-----")
		end := 0
		for at := 0; at < len(block) && at < end+200; at++ {
			n := run(block[at:], "+/=")
			at += n
			if n >= 20 && !isPlaceholder(block[at-n:at]) {
				end = at
			}
		}
		if end == 0 {
			continue
		}
		if closing := "END " + label + "-----"; strings.HasPrefix(footer, closing) {
			end = len(block) + len("-----") + len(closing)
		}
		found = append(found, span{i, start + end, "private key"})
	}
	return found
}

// urlSecrets finds the password of scheme://user:password@host.
func urlSecrets(text string) []span {
	var found []span
	for i := range occurrences(text, "://") {
		authority := text[i+3 : min(len(text), i+512)]
		if end := strings.IndexAny(authority, "/ \t\r\n\"'`\\"); end >= 0 {
			authority = authority[:end]
		}
		at := strings.LastIndexByte(authority, '@')
		user, password, ok := strings.Cut(authority[:max(at, 0)], ":")
		if ok && at+1 < len(authority) && !strings.ContainsAny(user, "?#,") && password != user && isPassword(password) {
			start := i + 3 + len(user) + 1
			found = append(found, span{start, start + len(password), "password in a URL"})
		}
	}
	return found
}

// isPassword passes over variables, templates and the words that manuals use.
func isPassword(s string) bool {
	switch strings.ToLower(s) {
	case "password", "passwd", "pass", "pwd", "secret", "token", "pat", "key", "apikey", "api_key", "api-key",
		"mypassword", "yourpassword", "x-oauth-basic", "postgres", "root", "admin", "guest", "test", "dev", "bar", "пароль":
		return false
	}
	variable := strings.Trim(s, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == ""
	return len(s) >= 3 && !variable && !strings.ContainsAny(s[:1], "$<{[*") && !strings.Contains(s, "${") &&
		(s[0] != '%' || s[len(s)-1] != '%' && s[1] != '(') && !isPlaceholder(s)
}

// assignments finds random values after "api_key =", "password:" or "Bearer",
// and Telegram's NUMBER:TOKEN.
func assignments(text string) []span {
	var found []span
	for _, marker := range [...]string{":", "=", "Bearer "} {
		done := 0
		for i := range occurrences(text, marker) {
			if i < done {
				continue
			}
			kind, length := assigned(text[max(0, i-48):i], marker, text[i+len(marker):])
			if kind == "" {
				continue
			}
			rest := strings.TrimLeft(text[i+len(marker):], " \t\"'`\\")
			start := len(text) - len(rest)
			value := strings.TrimRight(rest[:run(rest, "_-+/=.~!@#%^*")], ".*")
			done = start + len(value)
			if len(value) >= length && looksRandom(value) && !isPlaceholder(value) && !isIdentifier(value) {
				found = append(found, span{start, done, kind})
			}
		}
	}
	return found
}

// assigned returns the kind of secret that follows the marker, if any, and its
// least length.
func assigned(before, marker, after string) (kind string, length int) {
	if marker == "Bearer " {
		return "bearer token", 24
	}
	before = strings.TrimRight(before, " \"'`\\*")
	if before == "" {
		return "", 0
	}
	if last := before[len(before)-1]; isDigit(last) {
		if len(before)-len(strings.TrimRight(before, "0123456789")) >= 8 && strings.HasPrefix(after, "AA") {
			return "Telegram bot token", 34
		}
		return "", 0
	} else if strings.IndexByte("ydtn", last|0x20) < 0 {
		return "", 0
	}
	endsWith := func(names ...string) bool {
		for _, name := range names {
			if len(before) >= len(name) && strings.EqualFold(before[len(before)-len(name):], name) {
				return true
			}
		}
		return false
	}
	switch {
	case endsWith("password", "passwd"):
		return "password", 10
	case endsWith("secret", "api_key", "api-key", "api key", "apikey", "secret_key", "secretkey", "access_key", "accesskey",
		"access key", "accountkey", "private_key", "privatekey", "_token", "-token", "authtoken", "accesstoken", "access token"):
		return "secret value", 20
	}
	return "", 0
}

// isIdentifier passes over paths and a blockchain's public addresses.
func isIdentifier(value string) bool {
	return strings.HasPrefix(value, "0x") && len(value) == 42 || strings.HasPrefix(value, "~/") || strings.HasPrefix(value, "./")
}
