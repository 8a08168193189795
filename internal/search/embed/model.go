package embed

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"gitmem/internal/index/words"
	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/search/embed/hub"
	"gitmem/internal/search/embed/local"
	"gitmem/internal/textutil"
)

// The models that can be downloaded by name. Both are under Apache 2.0.
const (
	DefaultModel      = "sentence-transformers/all-MiniLM-L6-v2"
	MultilingualModel = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
)

// queryTokens is how much of a query the local model reads. The prompt hook's time goes with it.
const queryTokens = 64

func knownModels() []hub.Model {
	meanPooling := hub.File{Path: local.PoolingFile, Size: 190, SHA256: "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23"}
	return []hub.Model{
		{Name: DefaultModel, Commit: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", Files: []hub.File{
			meanPooling,
			{Path: local.ConfigFile, Size: 612, SHA256: "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"},
			{Path: local.TokenizerFile, Size: 466247, SHA256: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"},
			{Path: local.WeightsFile, Size: 90868376, SHA256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
		}},
		{Name: MultilingualModel, Commit: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", Files: []hub.File{
			meanPooling,
			{Path: local.ConfigFile, Size: 645, SHA256: "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"},
			{Path: local.TokenizerFile, Size: 9081518, SHA256: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"},
			{Path: local.WeightsFile, Size: 470641600, SHA256: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"},
		}},
	}
}

// Obtain returns the folder of a model that is given by its folder or its name,
// downloading it in the second case. "" is the default model. progress counts
// bytes, and may be nil.
func Obtain(ctx context.Context, folderOrName string, progress func(done, total int64)) (dir string, err error) {
	if info, err := os.Stat(folderOrName); err == nil && info.IsDir() {
		return filepath.Abs(folderOrName)
	}
	for _, m := range knownModels() {
		if folderOrName == "" || strings.EqualFold(folderOrName, m.Name) || strings.EqualFold(folderOrName, filepath.Base(m.Name)) {
			return hub.Fetch(ctx, m, progress)
		}
	}
	return "", fmt.Errorf("%s is neither a folder nor a model that gitmem can download: %s, %s", folderOrName, DefaultModel, MultilingualModel)
}

// A localModel runs in this process.
type localModel struct {
	*local.Model
	dir string
}

// name reads a folder of the hub's cache, models--OWNER--NAME/snapshots/COMMIT, as OWNER/NAME.
func (m localModel) name() string {
	if repository, ok := strings.CutPrefix(filepath.Base(filepath.Dir(filepath.Dir(m.dir))), "models--"); ok {
		return strings.Replace(repository, "--", "/", 1)
	}
	return filepath.Base(m.dir)
}

func (m localModel) onThisMachine() bool                { return true }
func (m localModel) passages(l *lesson.Lesson) []string { return passages(l) }
func (m localModel) close()                             { m.Close() }

// understands is false for an English model and another language, in which all
// texts would look alike to it.
func (m localModel) understands(text string) bool {
	if m.Multilingual() {
		return true
	}
	latin, other := 0, 0
	for _, r := range text {
		if unicode.Is(unicode.Latin, r) {
			latin++
		} else if unicode.IsLetter(r) {
			other++
		}
	}
	return other <= latin/4 && words.Detect(text) == 0
}

func (m localModel) embed(ctx context.Context, texts []string, kind textKind) ([][]float32, error) {
	limit := passageTokens
	if kind == aQuery {
		limit = queryTokens
	}
	inputs := make([]string, len(texts))
	for i, text := range texts {
		inputs[i] = taskPrefix(m.name(), kind) + textutil.Head(text, 16*limit)
	}
	return m.Embed(ctx, inputs, limit)
}

// openLocal opens the model in dir; see [local.Open] for acceptChange.
func openLocal(lib *memory.Library, dir string, acceptChange bool) (*index, error) {
	m, err := local.Open(dir, cacheDir(lib), acceptChange)
	if err != nil {
		return nil, err
	}
	return &index{localModel{m, dir}, filepath.Join(cacheDir(lib), fmt.Sprintf("%08x.vectors", m.Checksum))}, nil
}
