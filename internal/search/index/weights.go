package index

// The constants of ranking. Each sits in a range where results barely move;
// check a change with `gitmem eval` on several stores. docs/recall.md tells how
// they fit together.

// The weight of a query term.
const (
	rarityPower = 0.9  // flattens IDF: a store's own subject is common in it, yet still telling
	rarityFloor = 0.25 // a term that every lesson has

	// A small store cannot show which words are common, so it is padded with
	// imaginary lessons, of which a share has each word of package words' lists.
	priorLessons  = 60.0
	commonShare   = 0.6
	familiarShare = 0.15

	chatterWeight  = 0.05
	commonWeight   = 0.8
	familiarWeight = 0.85
	pieceWeight    = 0.8 // an identifier and each of its parts, which overlap
	repeatWeight   = 0.5 // of that, for a part in a lesson that has the whole
	synonymWeight  = 0.9
	loanWeight     = 0.75 // an English word that a Russian one sounds like
)

// How much of that weight a lesson earns (BM25F).
const (
	titleWeight    = 4.0 // also keywords, symptoms and the description
	headingWeight  = 2.0
	passingMention = 0.75 // a term that is only in the body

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
	pairBonus     = 0.3 // neighbours in the query that are neighbours in the lesson
	bodyPair      = 0.6 // of that, if only in the body
	pairGap       = 2   // terms
	passageBonus  = 0.3
	passageLength = 16 // terms
	contextBonus  = 0.1
	fileRarity    = 0.6 // from which the name of a touched file is a hint
)

// Long queries, and the decision to show.
const (
	asideWeight = 0.2  // matches outside the query's best sentence
	asideFade   = 50.0 // the weight of other text that halves them again

	massPower     = 0.45 // how fast the bar rises with what the query says
	unknownEffect = 1.0  // what a word in no lesson says beyond its weight
	chanceDoubt   = 0.35 // how much higher it is if every match may be chance
	threshold     = 0.36 // the bar for a query that says nothing
	relativeCut   = 0.75 // of the best score

	reranked = 24 // candidates whose text is read
	patience = 10 // candidates in a row that are not confident, after which none is expected
)
