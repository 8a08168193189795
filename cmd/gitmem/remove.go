package main

type retireCmd struct {
	ID        string `arg:"" help:"An id, or a unique stem or name."`
	InvalidAt string `placeholder:"DATE" help:"When it stopped being true; today by default."`
	jsonFlag
}

func (c *retireCmd) Run(e *env) error {
	invalidAt, err := dateFlag("--invalid-at", c.InvalidAt)
	if err != nil {
		return err
	}
	m, err := e.open()
	if err != nil {
		return err
	}
	written, err := m.Retire(e.ctx, c.ID, invalidAt)
	if err != nil {
		return err
	}
	return e.printWritten(c.jsonFlag, "Retired", written)
}

type rmCmd struct {
	IDs []string `arg:"" name:"id" help:"Ids, or unique stems or names."`
	jsonFlag
}

func (c *rmCmd) Run(e *env) error {
	m, err := e.open()
	if err != nil {
		return err
	}
	written, err := m.Remove(e.ctx, c.IDs...)
	if err != nil {
		return err
	}
	return e.printIDs(c.jsonFlag, "Removed", written)
}
