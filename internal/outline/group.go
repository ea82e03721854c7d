package outline

import (
	"strings"

	"github.com/tidwall/gjson"
)

type options struct {
	// hidesValues leaves out lengths, and keys that look like data.
	hidesValues bool
	// maxElements is how many elements of a list or a map are read, or 0 for all.
	maxElements int
}

// group is all the values that one jq path leads to. What lies inside them is read when it is first needed.
type group struct {
	*options
	// path is empty for the whole value.
	path  string
	depth int
	// key is the last step of the path, for a member of objects. isOptional is set if some of them lack it.
	key        string
	isOptional bool
	// mayBeMissing is set if the path also gives null for a key that is missing here or above.
	mayBeMissing bool
	// mayBeScalar is set if it also gives numbers and the like, which strings spell as JSON.
	mayBeScalar bool

	// objects and lists hold the JSON of each value.
	objects, lists             []string
	strings, numbers, booleans scalars
	nulls                      int
	text                       textFacts

	knownMembers                  []*group
	knownElements, knownMapValues *group
	knownEmbedded                 *group
	isMapKnown                    bool
	// listLengths and mapLengths are known with the elements and the members.
	listLengths, mapLengths span
}

// span is the least and the most of some counts.
type span struct {
	low, high int
	isSet     bool
}

func (s *span) add(count int) {
	if !s.isSet {
		*s = span{count, count, true}
	}
	s.low, s.high = min(s.low, count), max(s.high, count)
}

func newGroup(path string, values []string, opts *options) *group {
	g := &group{options: opts, path: path}
	for _, value := range values {
		g.add(strings.TrimSpace(value))
	}
	return g
}

func (g *group) child(path string) *group {
	return &group{options: g.options, path: path, depth: g.depth + 1}
}

func (g *group) add(value string) {
	switch value[0] {
	case '{':
		g.objects = append(g.objects, value)
	case '[':
		g.lists = append(g.lists, value)
	case '"':
		g.strings.add(value)
		g.text.add(gjson.Parse(value).Str)
	case 't', 'f':
		g.booleans.add(value)
	case 'n':
		g.nulls++
	default:
		g.numbers.add(value)
	}
}

func (g *group) count() int {
	return len(g.objects) + len(g.lists) + g.strings.count + g.numbers.count + g.booleans.count + g.nulls
}

// hasRecords reports whether the group has objects whose keys are names, unlike those of a map.
func (g *group) hasRecords() bool { return len(g.members()) > 0 && g.mapValues() == nil }

// records adds the nearest groups that have records: this one, and those inside its lists, maps and strings.
func (g *group) records(found []*group) []*group {
	if g.depth > maxDepth {
		return found
	}
	if g.hasRecords() {
		found = append(found, g)
	}
	for _, inner := range []*group{g.elements(), g.mapValues(), g.embedded()} {
		if inner != nil {
			found = inner.records(found)
		}
	}
	return found
}

// iteration returns the path into the group's arrays or its objects, as jq calls them. It passes over the other
// values, such as null, which would fail it.
func (g *group) iteration(kind string) string {
	if len(g.lists) > 0 && len(g.objects) > 0 {
		return strings.TrimPrefix(g.path+"|"+kind+"[]", "|")
	}
	if len(g.lists)+len(g.objects) < g.count() || g.mayBeMissing || g.mayBeScalar {
		return appendStep(g.path, "[]?")
	}
	return appendStep(g.path, "[]")
}

// elements merges those of all the lists. It is nil if there is no list.
func (g *group) elements() *group {
	if g.knownElements != nil || len(g.lists) == 0 {
		return g.knownElements
	}
	g.knownElements = g.child(g.iteration("arrays"))
	for _, list := range g.lists {
		length := 0
		for element := range gjson.Parse(list).Values() {
			g.knownElements.add(element.Raw)
			if length++; length == g.maxElements {
				break
			}
		}
		g.listLengths.add(length)
	}
	return g.knownElements
}

// maxMembers bounds the keys that get a group each. Objects with more are taken for maps.
const maxMembers = 1000

// members returns a group for each key of the objects, in the order of their first use.
func (g *group) members() []*group {
	if g.knownMembers != nil || len(g.objects) == 0 {
		return g.knownMembers
	}
	g.knownMembers = []*group{}
	byKey, guard := map[string]*group{}, ""
	if len(g.objects)+g.nulls < g.count() || g.mayBeScalar { // The other values have no keys, and would fail the filter.
		guard = "?"
	}
	for _, object := range g.objects {
		length := 0
		for key, value := range gjson.Parse(object).All() {
			length++
			member := byKey[key.Str]
			if member == nil && len(byKey) < maxMembers {
				member = g.child(appendStep(g.path, g.stepTo(key.Str)) + guard)
				member.key = key.Str
				byKey[key.Str] = member
				g.knownMembers = append(g.knownMembers, member)
			}
			if member != nil {
				member.add(value.Raw)
			}
		}
		g.mapLengths.add(length)
	}
	for _, member := range g.knownMembers {
		member.isOptional = member.count() < len(g.objects)
		member.mayBeMissing = member.isOptional || g.mayBeMissing || g.nulls > 0
	}
	return g.knownMembers
}

// mapValues merges the values of objects that are maps. It is nil for other objects.
func (g *group) mapValues() *group {
	if g.isMapKnown {
		return g.knownMapValues
	}
	g.isMapKnown = true
	if !looksLikeMap(g.members()) {
		return nil
	}
	g.knownMapValues = g.child(g.iteration("objects"))
	for _, object := range g.objects {
		length := 0
		for _, value := range gjson.Parse(object).All() {
			g.knownMapValues.add(value.Raw)
			if length++; length == g.maxElements {
				break
			}
		}
	}
	return g.knownMapValues
}

// embedded merges the objects and lists that strings spell as JSON. It is nil if there are none.
func (g *group) embedded() *group {
	values := g.text.embedded
	if g.knownEmbedded != nil || values == nil {
		return g.knownEmbedded
	}
	step := "fromjson"
	if len(values) < g.count() || g.mayBeMissing { // Without the ?, the other values would fail the filter.
		step += "?"
	}
	g.knownEmbedded = g.child(strings.TrimPrefix(g.path+"|"+step, "|"))
	g.knownEmbedded.mayBeScalar = len(values) < g.strings.count
	for _, value := range values {
		g.knownEmbedded.add(value)
	}
	return g.knownEmbedded
}

// largestPart returns the path and the JSON of the first element of a group's one list, or of the largest member
// of its one object. The JSON is "" for any other value.
func (g *group) largestPart() (path, part string) {
	for _, list := range g.lists {
		return appendStep(g.path, "[0]"), gjson.Get(list, "0").Raw
	}
	for _, object := range g.objects {
		for key, value := range gjson.Parse(object).All() {
			if len(value.Raw) > len(part) && len(key.Str) <= maxKeyLength {
				path, part = appendStep(g.path, g.stepTo(key.Str)), value.Raw
			}
		}
	}
	return path, part
}
