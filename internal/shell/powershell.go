package shell

import (
	"slices"
	"strings"
)

// cmdlet records what PowerShell's file commands read and write.
func (s *scope) cmdlet(name string, words []word, input string) {
	if !strings.Contains(name, "-") && !listed(name, " del erase rd gc sls ") {
		return
	}
	args := cmdletArguments(words)
	if args.has("-whatif") {
		return
	}
	// The path and the second argument may each be named or given by position.
	operands := args.operands
	take := func(names ...string) []word {
		if values := args.values(names...); len(values) > 0 {
			return values
		}
		first := operands[:min(1, len(operands))]
		operands = tail(operands)
		return first
	}
	if name == "select-string" || name == "sls" {
		take("-pattern")
	}
	paths := windowsPaths(take("-path", "-literalpath", "-filepath"))
	switch name {
	case "remove-item", "del", "erase", "rd":
		s.change(Remove, append(paths, windowsPaths(operands)...)...)
	case "get-content", "gc", "select-string", "sls":
		s.read(paths...)
	case "set-content", "add-content", "out-file", "new-item", "clear-content":
		if value := take("-value"); len(value) > 0 {
			input = printed(value)
		} else if input == "" {
			input = unknown
		}
		s.fill(s.change(Write, paths...), input, name == "add-content" || args.has("-append"))
	case "move-item", "copy-item":
		s.transfer(slices.Concat(paths, windowsPaths(take("-destination"))), name == "move-item")
	case "rename-item":
		s.change(Remove, paths...)
	case "set-location":
		s.changeDir("cd", paths)
	}
}

// cmdletArguments parses options of PowerShell's kind: one dash, and any case.
func cmdletArguments(words []word) arguments {
	const valued = " -path -literalpath -filepath -destination -value -pattern -encoding -itemtype -newname -filter -include -exclude -erroraction -totalcount -tail "
	var args arguments
	for i := 0; i < len(words); i++ {
		if !strings.HasPrefix(words[i].value, "-") {
			args.operands = append(args.operands, words[i])
			continue
		}
		o := option{name: strings.ToLower(words[i].value)}
		if listed(o.name, valued) && i+1 < len(words) {
			i++
			o.value = words[i]
		}
		args.options = append(args.options, o)
	}
	return args
}

// windowsPaths splits lists such as a,b and turns backslashes into slashes.
func windowsPaths(words []word) []word {
	var paths []word
	for _, w := range words {
		for path := range strings.SplitSeq(w.value, ",") {
			paths = append(paths, plainWord(strings.ReplaceAll(path, `\`, "/")))
		}
	}
	return paths
}
