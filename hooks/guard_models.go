package hooks

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/fsutil"
	"gitmem/internal/session"
	"gitmem/internal/upkeep"
)

// The models guard keeps the settings' idea of the model line-up current, since the
// subagents guard relies on it.

func checkModelAtStart(e *event) error {
	e.checkModel(e.state.Model)
	request := upkeep.ModelCheckRequest(e.library)
	if request == "" {
		return nil
	}
	asked := session.LastReminders(e.local).Models.Asked
	if !session.CheckDue(e.settings.Models.CheckHours, asked, e.library.Link().Created) {
		return nil
	}
	e.notices = append(e.notices, request)
	return session.UpdateReminders(e.ctx, e.local, func(r *session.Reminders) { r.Models.Asked = time.Now() })
}

// checkModelInUse reads the model from the transcript, since most payloads do not name it.
func checkModelInUse(e *event) error {
	if e.state.Model == "" {
		e.state.Model = lastModel(e.Transcript)
	}
	e.checkModel(e.state.Model)
	return nil
}

func checkModelLaunched(e *event) error {
	if !e.Failed {
		e.checkModel(e.Launch.ActualModel)
	}
	return nil
}

// checkModel warns, once a session, of a model that is of no known family.
func (e *event) checkModel(model string) {
	if model == "" || !e.state.Told.First("model:"+model) {
		return
	}
	known := session.LastReminders(e.local).Models.Known(e.settings.Models.Known)
	if len(known) > 0 && !session.OfFamily(model, known) {
		e.notify("models.unknown", "model", session.Excerpt(model, 80), "known", strings.Join(known, ", "))
	}
}

// lastModel returns the model of a transcript's last answer, or "" before the first.
func lastModel(transcript string) string {
	const tail = 64 << 10
	data, _ := fsutil.ReadTail(transcript, tail)
	for _, line := range slices.Backward(bytes.Split(data, []byte("\n"))) {
		if !bytes.Contains(line, []byte(`"assistant"`)) {
			continue
		}
		// The client's own messages have a model such as <synthetic>.
		model := client.Part[struct{ Message struct{ Model string } }](line).Message.Model
		if model != "" && model[0] != '<' {
			return model
		}
	}
	return ""
}
