package index

// The constants of ranking. A lesson earns points, a share of each query term's weight. Factors
// turn the points into a score, and the score over a bar is its strength. The values were fitted on
// the prompts that docs/performance.md describes, and each sits in a range where results
// barely move. Without any one of these factors those prompts are answered worse, or a test
// of this package fails. Check a change with `gitmem eval` on several stores.

// The weight of a query term.
const (
	rarityPower  = 0.55 // flattens IDF: a store's own subject is common in it, yet still telling
	rarityFloor  = 0.25 // a term that every lesson has
	priorLessons = 60.0 // imaginary lessons that pad a small store, where any count is chance

	chatterWeight = 0.05
	pastedWeight  = 0.35 // a term that is only in pasted logs or code, or in a path's folders
	pieceWeight   = 0.8  // an identifier and each of its parts, which overlap
	repeatWeight  = 0.55 // of that, for a part in a lesson that has the whole
	synonymWeight = 0.9  // also an English word that a Russian one sounds like
)

// How much of that weight a lesson earns (BM25F).
const (
	titleWeight       = 4.0 // also keywords and symptoms
	descriptionWeight = 12.0
	headingWeight     = 1.5
	passingMention    = 0.6 // a term that is only in the body

	saturation     = 3.5 // the count that earns half
	codeSaturation = 1.2 // for an identifier or error code, once is nearly enough

	bodyLengthEffect   = 0.9
	headerLengthEffect = 0.7
	headerLength       = 12.0 // terms up to which a header field counts in full

	// A short lesson has no room to repeat its subject.
	shortLesson  = 200.0 // terms
	brevityPower = 0.7
)

// Bonuses, as shares of the weight of the terms concerned.
const (
	pairBonus     = 0.6  // neighbours in the query that are neighbours in the lesson
	bodyPair      = 0.33 // of that, if only in the body
	pairGap       = 2    // terms
	passageBonus  = 0.3
	passageLength = 16 // terms

	asideWeight = 0.5  // matches outside the query's best sentence
	asideFade   = 50.0 // the weight of other text that halves them again
)

// What turns points into a score. Each effect is an exponent of e.
const (
	commonEffect = 1.5  // of the mean squared commonness of the words that earned the points
	nameEffect   = 0.65 // of the share of the lesson's name that the query has
	// Words such as add, edit and file alone are no match, unless they are the lesson's name.
	everywhere      = 0.7
	everywhereShare = 0.5

	// All of a lesson of a line or two is its subject.
	tinyLesson = 100.0 // terms
	tinyPower  = 0.25

	// The end of the agent's last answer, and the files that it has touched.
	recentEffect = 0.35
	recentUsual  = 0.4 // how well they match a lesson by chance
	recentMost   = 1.3
	pathsBonus   = 0.1 // for a lesson whose paths hold such a file

	// A section scores this share of what it would as a lesson. The share grows
	// to entryShare in a file of so many that each must be a lesson of its own.
	sectionShare = 0.55
	entryShare   = 0.75
	fewSections  = 14.0
	manySections = 40.0
)

// ConfidentFrom is the strength from which a match is confident.
const ConfidentFrom = 1.4

// The decision to show.
const (
	threshold     = 0.42 // the bar for a query that says nothing, in a store of usualLessons
	massPower     = 0.54 // how fast it rises with what the query says
	asideMass     = 3.0  // how much the other sentences count in that
	unknownEffect = 1.0  // what a rare word in no lesson says beyond its weight
	unspacedMass  = 0.15 // for such a pair of Chinese characters, of which most are no word
	lessonsPower  = 0.1  // how fast it rises with the lessons, of which one may match by chance
	usualLessons  = 50.0
	mostLessons   = 1000.0 // from which it rises no further

	doubtfulCut  = 0.88 // of the best score
	confidentCut = 0.75
	telling      = 0.35 // the commonness up to which a word is a keyword by itself

	reranked      = 24 // candidates whose text is read
	patience      = 10 // candidates in a row that are not worth showing, after which none is expected
	ratedSections = 3  // of one lesson
)
