package search

// fieldWeights says what a word counts for in each field.
var fieldWeights = [fieldCount]float64{
	inName:          3.0,
	inTitle:         1.0,
	inSummary:       2.0,
	inDetail:        0.5,
	inParameter:     0.5,
	inParameterText: 0.35,
	inServerName:    1.5,
	inServerText:    0.6,
	inInstructions:  0.2,
}

// What each part of a query counts for, beside an ordinary word's 1.
const (
	stopWordWeight      = 0.1
	questionWeight      = 0.5
	ideographWeight     = 0.15
	ideographPairWeight = 0.6
	pairWeight          = 0.3
	phrasePartWeight    = 0.3 // a word inside a phrase of the lexicon
	fillerWeight        = 0.4 // a word such as "various"
	correctedWeight     = 0.7 // a word whose spelling was corrected
	valueWeight         = 0.3 // a word inside a path, URL or address
	kindWeight          = 0.9 // the kind of that value
)

// What a match is worth, beside an exact one's 1.
const (
	inflectedWeight  = 0.85
	synonymousWeight = 0.7
	relatedWeight    = 0.5
)

const (
	// saturation and lengthBias are BM25's k1 and b.
	saturation = 1.5
	lengthBias = 0.75
	// coverageBonus is the gain for a name that the query accounts for in full.
	coverageBonus = 0.4
	// These are the shares that a tool gets of its server's best match for each term, and of its average score.
	serverBestBonus    = 0.2
	serverAverageBonus = 0.4
	// deprecatedPenalty is for a tool that calls itself so.
	deprecatedPenalty = 0.7
	// conflictPenalty is for a tool whose verb has another effect than the query's.
	conflictPenalty = 0.25
)

const (
	// minFit is the fit that one of the first hits must reach, or the ranking is weak.
	minFit = 0.3
	// enoughTopics is how many words make a full fit, since a long task also has values and padding.
	enoughTopics = 2
)
