package git

import (
	"context"
	"slices"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/textutil"
)

// A Setting is one git config entry, with section and name in lower case.
type Setting struct{ Key, Value string }

// A Config lists settings in the order in which git reads them, so later ones win.
type Config []Setting

// Get returns the value of a key, or "" if it is not set.
func (c Config) Get(key string) string {
	for _, s := range slices.Backward(c) {
		if strings.EqualFold(s.Key, key) {
			return s.Value
		}
	}
	return ""
}

// All returns every value of a key that may have several.
func (c Config) All(key string) (values []string) {
	for _, s := range c {
		if s.Key == key {
			values = append(values, s.Value)
		}
	}
	return values
}

// True reports whether git would read a config value as true.
func True(value string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(value))
}

// Settings asks git for the configuration that it sees.
func (r Runner) Settings(ctx context.Context) (Config, error) {
	config, _, err := r.listConfig(ctx)
	return config, err
}

// listConfig also returns the file that each setting is in, or "".
func (r Runner) listConfig(ctx context.Context, options ...string) (config Config, files []string, err error) {
	fields, err := r.List(ctx, append([]string{"config", "--list", "-z", "--show-origin"}, options...)...)
	for ; len(fields) > 1; fields = fields[2:] {
		file, inFile := strings.CutPrefix(fields[0], "file:")
		if !inFile {
			file = ""
		}
		key, value, hasValue := strings.Cut(fields[1], "\n")
		if !hasValue {
			value = "true"
		}
		config, files = append(config, Setting{key, value}), append(files, file)
	}
	return config, files, err
}

// ReadConfig reads one config file without a process, and without what it includes.
func ReadConfig(file string) (Config, error) {
	data, err := fsutil.ReadTracked(file)
	return parseConfig(string(data)), err
}

// parseConfig passes over what it does not understand. go-git's parser will not
// do: it refuses files that git reads, such as one with a name in Latin-1.
func parseConfig(text string) (config Config) {
	section := ""
	for text = textutil.ToLF(strings.TrimPrefix(text, textutil.BOM)); text != ""; {
		text = strings.TrimLeft(text, " \t\n")
		end := strings.IndexAny(text, "]=#;\n")
		if end < 0 {
			end = len(text)
		}
		word, value := strings.ToLower(strings.TrimSpace(text[:end])), ""
		switch name, _, hasSubsection := strings.Cut(word, `"`); {
		case strings.HasPrefix(word, "[") && hasSubsection:
			value, text = parseValue(text[strings.Index(text, `"`):], "]")
			section = strings.TrimSpace(name[1:]) + "." + value
		case strings.HasPrefix(word, "["):
			section, text = word[1:], strings.TrimPrefix(text[end:], "]")
		case strings.HasPrefix(text[end:], "="):
			value, text = parseValue(text[end+1:], "")
			config = append(config, Setting{section + "." + word, value})
		default:
			if _, text, _ = strings.Cut(text[end:], "\n"); word != "" {
				config = append(config, Setting{section + "." + word, "true"})
			}
		}
	}
	return config
}

// parseValue reads text with quotes and escapes, up to the line's end or a closing mark.
func parseValue(text, closing string) (value, rest string) {
	var out []byte
	quoted, length := false, 0 // length leaves out the spaces at the end
	for text != "" {
		c := text[0]
		text = text[1:]
		switch {
		case c == '\n', !quoted && string(c) == closing:
			return string(out[:length]), text
		case !quoted && (c == '#' || c == ';'):
			_, text, _ = strings.Cut(text, "\n")
			return string(out[:length]), text
		case !quoted && (c == ' ' || c == '\t'):
			if len(out) > 0 {
				out = append(out, c)
			}
			continue
		case c == '"':
			quoted = !quoted
		case c == '\\' && text != "":
			if at := strings.IndexByte("ntb", text[0]); at >= 0 {
				out = append(out, "\n\t\b"[at])
			} else if text[0] != '\n' { // else the value goes on in the next line
				out = append(out, text[0])
			}
			text = text[1:]
		default:
			out = append(out, c)
		}
		length = len(out)
	}
	return string(out[:length]), ""
}
