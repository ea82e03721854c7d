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
}

// What each part of a query counts for, beside an ordinary word's 1.
const (
	stopWordWeight      = 0.1
	questionWeight      = 0.5
	ideographWeight     = 0.15
	ideographPairWeight = 0.6
	pairWeight          = 0.3
	correctedWeight     = 0.7 // a word whose spelling was corrected
	valueWeight         = 0.5 // a word inside a path, URL or address
	kindWeight          = 0.6 // the kind of that value
)

// What a match is worth, beside an exact one's 1.
const (
	inflectedWeight  = 0.85
	synonymousWeight = 0.6
	relatedWeight    = 0.45
)

const (
	// saturation and lengthBias are BM25's k1 and b.
	saturation = 1.5
	lengthBias = 0.75
	// coverageBonus is the gain for a name that the query accounts for in full.
	coverageBonus = 0.4
	// serverBonus is the share that a tool gets of its server's best match for each term.
	serverBonus = 0.3
	// conflictPenalty is for a tool whose verb has another effect than the query's.
	conflictPenalty = 0.25
)
