package main

import (
	"bytes"
	"errors"
	"io/fs"
	"os"

	"gitmem/internal/fsutil"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/rules"
)

type rulesFmtCmd struct {
	Files []string `arg:"" optional:"" name:"file" help:"Rule files, or - to filter standard input; gitmem.rules by default."`
	Check bool     `help:"Change nothing; exit 1 if a file would change."`
	jsonFlag
}

type fmtResult struct {
	File     string          `json:"file"`
	Changed  bool            `json:"changed"` // with --check: would change
	Problems []rules.Problem `json:"problems,omitempty"`
}

func (c *rulesFmtCmd) Run(e *env) error {
	if len(c.Files) == 0 {
		p, err := project.Find(".")
		if err != nil {
			return err
		}
		if err := os.Chdir(p.Root); err != nil {
			return err
		}
		if _, err := os.Stat(memory.RulesFile); !errors.Is(err, fs.ErrNotExist) {
			c.Files = []string{memory.RulesFile}
		}
	}
	results, failed := []fmtResult{}, false
	for _, name := range c.Files {
		result, err := c.format(e, name)
		if err != nil {
			return err
		}
		results = append(results, result)
		failed = failed || result.Problems != nil || c.Check && result.Changed
	}
	err := e.print(c.jsonFlag, results, func() {
		for _, r := range results {
			for _, p := range r.Problems {
				e.stderr.Block(p.Detail() + "\n")
			}
			if r.Changed && c.Check {
				e.printf("%s is not formatted; run `gitmem rules fmt`\n", r.File)
			} else if r.Changed && r.File != "-" {
				e.printf("Formatted %s\n", r.File)
			}
		}
	})
	if err == nil && failed {
		return exitError(exitFailed)
	}
	return err
}

func (c *rulesFmtCmd) format(e *env, name string) (fmtResult, error) {
	data, err := e.readInput(name, fsutil.MaxTracked)
	if err != nil {
		return fmtResult{}, err
	}
	formatted, problems := rules.Format(rules.File{Name: name, Data: data})
	result := fmtResult{name, problems == nil && !bytes.Equal(data, formatted), problems}
	switch {
	case c.Check || problems != nil:
	case name == "-":
		if !c.JSON {
			_, err = e.stdout.Raw.Write(formatted)
		}
	case result.Changed:
		err = fsutil.Rewrite(name, formatted)
	}
	return result, err
}
