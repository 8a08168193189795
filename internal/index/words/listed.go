package words

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/zoomio/stopwords"
	"golang.org/x/text/unicode/norm"
)

// A script that one language has nearly to itself needs no detection, so its function words are
// never terms. They come from a published list, which is read when such a word is first met.

// unlisted holds what the published lists, which were made for news, lack of a conversation:
// modal verbs, assent, and the traditional forms of Chinese.
const unlisted = `
يجب ينبغي يلزم ممكن لازم علي علينا أريد نريد تكون كنت ليست الآن فقط جدا شيء شكرا فضلك حسنا مرحبا
צריך צריכה צריכים חייב חייבים אפשר אסור כדאי רוצה האם זו עכשיו כבר עוד תמיד פעם כדי משהו תודה בבקשה בסדר שלום
चाहिए चाहिये क्या क्यों कैसे कब कहाँ मैं मुझे हम हमें हमारा तुम हूँ होगा सकती
अब अगर सिर्फ हमेशा कभी कृपया धन्यवाद ठीक हाँ
应该 必须 需要 不要 不能 没有 已经 现在 之前 之后 以前 以后 是否 一下 一定 总是
我們 你們 他們 這個 那個 這樣 這些 什麼 怎麼 為什 應該 必須 沒有 已經 現在 之後 因為 還是 關於 對於 時候
할 수 안 잘 더 뭐 내 한 건 걸 게 거`

// meaningful holds the words of the published lists that name something in software.
const meaningful = `اطار اعادة عدد الوقت صفر عام قوة تحول زيارة سنة يوم وقف שם घर वर्ग कुल
本地 结果 开始 替代 上下 全部 遵循 对比 월 년 일`

var listed struct {
	once  sync.Once
	words map[string]bool // folded
}

func isListed(word string) bool {
	listed.once.Do(func() {
		listed.words = make(map[string]bool, 2048)
		lists := []string{
			stopwords.StopWordsAr, stopwords.StopWordsHe, stopwords.StopWordsHi, stopwords.StopWordsZh, unlisted,
		}
		for _, list := range lists {
			for word := range strings.FieldsSeq(list) {
				listed.words[fold(norm.NFKC.String(word))] = true
			}
		}
		// Korean is cut into pairs of syllables, and a longer entry would take part of another word.
		for line := range strings.Lines(stopwords.StopWordsKo) {
			if word := strings.TrimSpace(line); utf8.RuneCountInString(word) == 1 {
				listed.words[word] = true
			}
		}
		for word := range strings.FieldsSeq(meaningful) {
			delete(listed.words, fold(word))
		}
	})
	return listed.words[word]
}

// isListedStopWord reports whether a folded word of Arabic, Hebrew or Hindi is grammar.
// The first two write "and" as part of the next word.
func isListedStopWord(word string) bool {
	first, size := utf8.DecodeRuneInString(word)
	if first < 0x590 || !unicode.In(first, unicode.Arabic, unicode.Hebrew, unicode.Devanagari) {
		return false
	}
	isAnd := (first == 'و' || first == 'ו') && utf8.RuneCountInString(word) > 2
	return isListed(word) || isAnd && isListed(word[size:])
}

// chineseParticles are grammar wherever they stand. The published list has many more single
// characters, but two of those often make a word, as in 分区 and 时区.
const chineseParticles = "的了吗嗎呢吧啊是在和与與或我你您他她它们們这這那就都也还還很不没沒有要把被给給么麼个個请請会會能做说說"

// grammarIn marks the characters of an unspaced run that are part of a Chinese function word.
func grammarIn(run []rune) []bool {
	const longest = 4
	marks := make([]bool, len(run))
	for at := 0; at < len(run); at++ {
		if !unicode.Is(unicode.Han, run[at]) {
			continue
		}
		marks[at] = marks[at] || strings.ContainsRune(chineseParticles, run[at])
		for end := min(at+longest, len(run)); end > at+1; end-- {
			if isListed(string(run[at:end])) {
				for i := at; i < end; i++ {
					marks[i] = true
				}
				at = end - 1
				break
			}
		}
	}
	return marks
}

// isKoreanParticle reports whether an ending only marks a noun's part in its sentence.
func isKoreanParticle(ending string) bool {
	switch ending {
	case "은", "는", "이", "가", "을", "를", "의", "에", "도", "만", "과", "와", "로", "으로", "에서", "에는", "에도",
		"까지", "부터", "보다", "처럼", "마다", "이나", "이다", "입니다", "만은", "으로는", "에서는":
		return true
	}
	return false
}
