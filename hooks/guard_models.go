package hooks

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/fsutil"
	"gitmem/internal/memory"
	"gitmem/internal/session"
	"gitmem/internal/upkeep"
	"gitmem/templates"
)

// A modelGuard keeps the settings' idea of the model line-up current, since the
// sub-agent guard relies on it.
type modelGuard struct {
	event     *client.Event
	workspace *memory.Workspace
	say       templates.Messages

	told  session.Told
	model *string // the session's
}

func (g modelGuard) checkAtStart(context.Context) (answer, error) {
	a := g.check(*g.model)
	local := session.Dir(g.workspace.Local())
	models := local.Models()
	request := upkeep.ModelCheckRequest(g.workspace)
	if request == "" || !session.CheckDue(g.workspace.Rules().Settings.Models.CheckHours, models.Asked, g.workspace.Created()) {
		return a, nil
	}
	a.notify(request)
	models.Asked = time.Now()
	return a, local.SaveModels(models)
}

// checkInUse reads the model from the transcript, since most payloads do not name it.
func (g modelGuard) checkInUse(context.Context) (answer, error) {
	if *g.model == "" {
		*g.model = lastModel(g.event.Transcript)
	}
	return g.check(*g.model), nil
}

func (g modelGuard) checkLaunched(context.Context) (answer, error) {
	return g.check(g.event.Launch.ActualModel), nil
}

func (g modelGuard) check(model string) answer {
	if model == "" || !g.told.Once("model:"+model) {
		return answer{}
	}
	known := session.Dir(g.workspace.Local()).Models().Known(g.workspace.Rules().Settings.Models.Known)
	if len(known) == 0 || session.OfFamily(model, known) {
		return answer{}
	}
	return notice(g.say.Text("models.unknown", "model", session.Excerpt(model, 80), "known", strings.Join(known, ", ")))
}

// lastModel returns "" before the first answer.
func lastModel(transcript string) string {
	const tail = 64 << 10
	data, _ := fsutil.ReadTail(transcript, tail)
	for _, line := range slices.Backward(bytes.Split(data, []byte("\n"))) {
		if !bytes.Contains(line, []byte(`"assistant"`)) {
			continue
		}
		// The client's own messages have a model such as <synthetic>.
		if model := client.Part[struct{ Message struct{ Model string } }](line).Message.Model; model != "" && model[0] != '<' {
			return model
		}
	}
	return ""
}
