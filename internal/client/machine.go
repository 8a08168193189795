package client

import (
	"os"
	"strconv"
)

// InCI reports whether this is a job of a CI system, whose output goes to a log.
func InCI() bool { return anyIsTrue("CI", "TF_BUILD") } // Azure Pipelines sets only the second

// OnTemporaryMachine reports whether this is a CI job or a client's cloud session, which end with their machine.
func OnTemporaryMachine() bool { return InCI() || anyIsTrue("CLAUDE_CODE_REMOTE") }

func anyIsTrue(variables ...string) bool {
	for _, name := range variables {
		if isTrue, _ := strconv.ParseBool(os.Getenv(name)); isTrue {
			return true
		}
	}
	return false
}
