package shell

import (
	"slices"
	"strings"
)

// arguments are a command's words, sorted into options and operands.
type arguments struct {
	options   []option
	operands  []word
	separator int // how many operands come before "--"; -1 without one
}

type option struct {
	name  string // "-i" or "--in-place"
	value word
}

// An optionSpec names a program's options that take a value.
type optionSpec struct {
	short    string // letters whose value is the rest of the word, or else the next word
	attached string // letters whose value is optional, and so only the rest of the word
	long     string // names, without dashes, separated by spaces
	leading  bool   // options end at the first operand, as for a program that runs another
	// bsdSuffix is set for sed, which on macOS wants a suffix for backups in the word after -i.
	bsdSuffix bool
	// cmdlet is set for PowerShell, where every option is a long one, with one dash and in any case.
	cmdlet bool
}

func (spec optionSpec) parse(words []word) arguments {
	args := arguments{separator: -1}
	if spec.bsdSuffix {
		words = withoutBSDSuffix(words)
	}
	for i := 0; i < len(words); i++ {
		w := words[i]
		next := func() word {
			i++
			if i < len(words) {
				return words[i]
			}
			return word{}
		}
		switch {
		case w.value == "--":
			args.separator = len(args.operands)
			args.operands = append(args.operands, words[i+1:]...)
			return args
		case len(w.value) < 2 || w.value[0] != '-':
			if spec.leading {
				args.operands = words[i:]
				return args
			}
			args.operands = append(args.operands, w)
		case w.value[1] == '-' || spec.cmdlet:
			name, _, hasValue := strings.Cut(w.value, "=")
			o := option{name: name}
			if spec.cmdlet {
				o.name = strings.ToLower(name)
			}
			if hasValue {
				o.value = w.from(len(name) + 1)
			} else if among(strings.TrimLeft(o.name, "-"), spec.long) {
				o.value = next()
			}
			args.options = append(args.options, o)
		default:
			args.options = append(args.options, spec.cluster(w, next)...)
		}
	}
	return args
}

// cluster reads short options written together, such as -Ei.bak.
func (spec optionSpec) cluster(w word, next func() word) []option {
	var options []option
	for i := 1; i < len(w.value); i++ {
		letter := w.value[i : i+1]
		o := option{name: "-" + letter}
		if !strings.Contains(spec.short+spec.attached, letter) {
			options = append(options, o)
			continue
		}
		o.value = w.from(i + 1)
		if o.value.value == "" && strings.Contains(spec.short, letter) {
			o.value = next()
		}
		return append(options, o)
	}
	return options
}

// values returns the value of each use of the named options, which are separated by spaces.
func (a arguments) values(names string) []word {
	var values []word
	for _, o := range a.options {
		if among(o.name, names) {
			values = append(values, o.value)
		}
	}
	return values
}

func (a arguments) has(names string) bool { return len(a.values(names)) > 0 }

// afterScript returns the operands of a program, such as sed, whose first
// operand is its script unless one of the named options gives that.
func (a arguments) afterScript(names string) []word {
	if a.has(names) {
		return a.operands
	}
	return tail(a.operands)
}

// scripts returns the operand or the values that afterScript leaves out.
func (a arguments) scripts(names string) []word {
	if a.has(names) {
		return a.values(names)
	}
	return slices.Clone(a.operands[:min(1, len(a.operands))])
}

// withoutBSDSuffix drops the word after -i if it is empty, or like ".bak" and followed by a script and a file.
func withoutBSDSuffix(words []word) []word {
	for i := 1; i < len(words); i++ {
		option, suffix := words[i-1].value, words[i].value
		isSuffix := suffix == "" || suffix[0] == '.' && !strings.Contains(suffix, "/") && i < len(words)-2
		if strings.HasPrefix(option, "-") && strings.HasSuffix(option, "i") && isSuffix {
			return slices.Concat(words[:i], words[i+1:])
		}
	}
	return words
}
