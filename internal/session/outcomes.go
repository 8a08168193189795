package session

// Awaited is the pauses and notes of the present turn whose outcome is not known yet.
type Awaited struct {
	Pauses []AwaitedPause `json:"pauses,omitempty"`
	Notes  []AwaitedNote  `json:"notes,omitempty"`
}

// A Cause is a lesson's trigger, or a rule, that has spoken.
type Cause struct {
	Lesson  string `json:"lesson,omitempty"` // its key; a rule may name none
	Rule    string `json:"rule,omitempty"`
	Trigger string `json:"trigger"` // as memory.Use has it
}

// An AwaitedPause is the calls of one model turn that were refused for the same causes, or a stop that was held up.
type AwaitedPause struct {
	Agent  string        `json:"agent,omitempty"`
	Day    string        `json:"day"`
	Causes []PausedCause `json:"causes"`
	Calls  []string      `json:"calls,omitempty"` // digests; a stop has none
	Tool   int           `json:"tool,omitempty"`  // the kind of the first call's
	// MovedOn is set once the agent has read the reason and done something else in the call's place.
	MovedOn bool `json:"moved_on,omitempty"`
}

// A PausedCause is one cause of a pause.
type PausedCause struct {
	Cause
	// Waits is set if the trigger names a duty after "without", and so fires until that is done.
	Waits bool `json:"waits,omitempty"`
	// Obeyed is set once a command that the lesson asks for has been run.
	Obeyed bool `json:"obeyed,omitempty"`
}

// An AwaitedNote is a note on the text of an edit. It holds none of that text, which may be a secret.
type AwaitedNote struct {
	Cause
	Day   string   `json:"day"`
	Files []string `json:"files"`
	// Before is the [rules.Trigger.Excess] of the files without the edit.
	Before int  `json:"before"`
	Made   bool `json:"made,omitempty"` // the edit has gone through
}
