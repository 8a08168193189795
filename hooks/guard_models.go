package hooks

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/session"
)

// The model guard keeps the settings' idea of the model line-up current, since
// the sub-agent guard relies on it.

func (h *handler) watchesModels() bool {
	return h.settings.Guard.Models && h.client.PicksModels && h.memory.Store != nil
}

func (h *handler) checkModels() error {
	if !h.watchesModels() {
		return nil
	}
	h.checkModel(h.state.Model)
	models := h.local.Models()
	if !h.modelCheckDue(models.Checked) || !h.modelCheckDue(models.Asked) {
		return nil
	}
	h.notices, models.Asked = append(h.notices, h.askForModelCheck(models)), time.Now()
	return h.local.SaveModels(models)
}

func (h *handler) modelCheckDue(last time.Time) bool {
	if created := h.memory.Created(); created.After(last) {
		last = created
	}
	hours := h.settings.Models.CheckHours
	return hours > 0 && !last.IsZero() && time.Since(last) >= time.Duration(hours)*time.Hour
}

func (h *handler) askForModelCheck(models session.Models) string {
	return h.say("models.check", "known", strings.Join(models.Known(h.settings.Models.Known), ", "))
}

func (h *handler) modelCheckLine() string {
	if !h.watchesModels() {
		return ""
	}
	if models := h.local.Models(); h.modelCheckDue(models.Checked) {
		return "- " + h.askForModelCheck(models)
	}
	return h.say("close.models_fine")
}

func (h *handler) checkModel(model string) {
	if model == "" || !h.watchesModels() || !h.state.Once("model:"+model) {
		return
	}
	if known := h.local.Models().Known(h.settings.Models.Known); len(known) > 0 && !session.OfFamily(model, known) {
		h.notify("models.unknown", "model", session.Excerpt(model, 80), "known", strings.Join(known, ", "))
	}
}

// checkModelInUse reads the model from the transcript, since most payloads do not name it.
func (h *handler) checkModelInUse() error {
	if h.state.Model == "" && h.watchesModels() {
		h.state.Model = lastModel(h.Transcript)
	}
	h.checkModel(h.state.Model)
	return nil
}

// lastModel returns "" before the first answer.
func lastModel(transcript string) string {
	const tail = 64 << 10
	data, _ := readFrom(transcript, max(0, fileSize(transcript)-tail), tail)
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
